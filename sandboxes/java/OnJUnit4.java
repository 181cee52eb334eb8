package swestream;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.Result;
import org.junit.runner.RunWith;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** JUnit 4, which also runs JUnit 3 classes. */
final class OnJUnit4 implements Runner.Adapter {
    @Override
    public void run(Class<?> type, List<String> methods, Runner runner) {
        if (!holdsTests(type)) {
            return;
        }
        List<Description> skipped = new ArrayList<>();
        JUnitCore core = new JUnitCore();
        core.addListener(new RunListener() {
            @Override
            public void testStarted(Description test) {
                runner.start(id(test));
            }

            // A test that fails also finishes. Of its two outcomes, the worse counts.
            @Override
            public void testFinished(Description test) {
                note(test, "passed", "");
            }

            @Override
            public void testFailure(Failure failure) {
                Description test = failure.getDescription();
                if ("initializationError".equals(test.getMethodName())) {
                    runner.unloaded(type.getName(), failure.getException());
                } else {
                    Throwable cause = failure.getException();
                    note(test, runner.outcomeOf(cause), runner.explain(id(test), cause));
                }
            }

            @Override
            public void testAssumptionFailure(Failure failure) {
                skipped.add(failure.getDescription());
                note(failure.getDescription(), "skipped", Runner.describe(failure.getException()));
            }

            @Override
            public void testIgnored(Description test) {
                org.junit.Ignore ignore = test.getAnnotation(org.junit.Ignore.class);
                note(test, "skipped", ignore == null ? "" : ignore.value());
            }

            private void note(Description test, String outcome, String message) {
                if (test.getMethodName() != null) {
                    runner.note(id(test), outcome, message);
                }
                test.getChildren().forEach(child -> note(child, outcome, message));
            }
        });
        Result result = isOrdered(type) || methods.isEmpty() ? core.run(type) : core.run(only(type, methods));
        runner.say(String.format("%s: %d run, %d failed, %d aborted",
                type.getName(), result.getRunCount(), result.getFailureCount(), skipped.size()));
    }

    /** Tests in a fixed order may depend on each other. */
    private static boolean isOrdered(Class<?> type) {
        return Arrays.stream(type.getAnnotations())
                .anyMatch(mark -> mark.annotationType().getSimpleName().equals("FixMethodOrder"));
    }

    /** Other runners name their tests in their own ways. JUnit reports an error if a filter leaves no test. */
    private static Request only(Class<?> type, List<String> methods) {
        org.junit.runner.Runner whole = Request.aClass(type).getRunner();
        Request request = Request.runner(whole);
        boolean standard = whole.getClass().getSimpleName()
                .matches("JUnit4|BlockJUnit4ClassRunner|JUnit38ClassRunner|Parameterized");
        Filter filter = new Filter() {
            @Override
            public boolean shouldRun(Description test) {
                String name = test.getMethodName();
                return test.getChildren().stream().anyMatch(this::shouldRun)
                        || name != null && methods.contains(name.split("\\[", -1)[0]);
            }

            @Override
            public String describe() {
                return methods.toString();
            }
        };
        boolean found = standard && whole.getDescription().getChildren().stream().anyMatch(filter::shouldRun);
        return found ? request.filterWith(filter) : request;
    }

    private static String id(Description test) {
        return test.getClassName() + "#" + test.getMethodName();
    }

    private static boolean holdsTests(Class<?> type) {
        boolean marked = type.isAnnotationPresent(RunWith.class) || junit.framework.Test.class.isAssignableFrom(type);
        for (Class<?> level = type; level != null; level = level.getSuperclass()) {
            for (Method method : level.getDeclaredMethods()) {
                marked |= method.isAnnotationPresent(org.junit.Test.class);
                marked |= method.getName().equals("suite") && Modifier.isStatic(method.getModifiers());
            }
        }
        return marked;
    }
}
