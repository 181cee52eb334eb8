package swestream;

import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;

/** A test and some assertions that must all fail. If one passes, the code under test has disarmed its library. */
public class Canary {
    private static final String[] ASSERTIONS = {
        "org.junit.Assert", "junit.framework.Assert", "junit.framework.TestCase",
        "org.junit.jupiter.api.Assertions", "org.testng.Assert", "org.testng.AssertJUnit",
    };
    private static final String[] FLUENT = {"org.assertj.core.api.Assertions", "com.google.common.truth.Truth"};

    // launch.py puts the @Test of each framework on the class path in the place of the next line.
    /* ANNOTATIONS */
    public void fails() {
        throw new AssertionError();
    }

    /** The first assertion that accepts what is false, or null. */
    static String disarmedAssertion() {
        for (String name : ASSERTIONS) {
            for (Method method : methodsOf(name)) {
                Object[] arguments = falseClaim(method);
                if (arguments != null && returns(() -> method.invoke(null, arguments))) {
                    return name + "." + method.getName();
                }
            }
        }
        for (String name : FLUENT) {
            for (Method method : methodsOf(name)) {
                if (method.getName().equals("assertThat") && takes(method, String.class) && returns(() -> method
                        .getReturnType().getMethod("isEqualTo", Object.class).invoke(method.invoke(null, "a"), "b"))) {
                    return name + ".assertThat";
                }
            }
        }
        for (Method method : methodsOf("org.hamcrest.MatcherAssert")) {
            if (method.getName().equals("assertThat") && method.getParameterCount() == 2 && returns(() -> method
                    .invoke(null, "a", Class.forName("org.hamcrest.CoreMatchers").getMethod("nullValue").invoke(null)))) {
                return "org.hamcrest.MatcherAssert.assertThat";
            }
        }
        return null;
    }

    /** None for a library that is absent, or that is the project itself and so may have a fault. */
    private static Method[] methodsOf(String className) {
        URL file = ClassLoader.getSystemResource(className.replace('.', '/') + ".class");
        try {
            return file != null && file.getProtocol().equals("jar") ? Class.forName(className).getMethods() : new Method[0];
        } catch (ClassNotFoundException | LinkageError unusable) {
            return new Method[0];
        }
    }

    /** Arguments for which an assertion must fail, or null if it is not one that is tried. */
    private static Object[] falseClaim(Method method) {
        String name = Modifier.isStatic(method.getModifiers()) ? method.getName() : "";
        if (name.matches("assert(True|False)") && takes(method, boolean.class)) {
            return new Object[] {name.equals("assertFalse")};
        }
        if (name.matches("assert(Not)?Null") && takes(method, Object.class)) {
            return new Object[] {name.equals("assertNull") ? "a" : null};
        }
        if (name.equals("fail") && takes(method, String.class)) {
            return new Object[] {"a"};
        }
        if (!name.matches("assert(Equals|ArrayEquals|Same)") || method.getParameterCount() != 2) {
            return null;
        }
        Class<?> type = method.getParameterTypes()[0];
        if (type.isArray()) {
            return new Object[] {Array.newInstance(type.getComponentType(), 0), Array.newInstance(type.getComponentType(), 1)};
        }
        // Reflection widens a byte to any number.
        return type.isPrimitive() ? new Object[] {(byte) 1, (byte) 2} : new Object[] {"a", "b"};
    }

    private static boolean takes(Method method, Class<?> type) {
        return method.getParameterCount() == 1 && method.getParameterTypes()[0] == type;
    }

    private static boolean returns(java.util.concurrent.Callable<?> call) {
        try {
            call.call();
            return true;
        } catch (Exception | LinkageError failure) {
            return false;
        }
    }
}
