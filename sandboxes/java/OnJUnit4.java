package swestream;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Result;
import org.junit.runner.RunWith;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** JUnit 4, which also runs JUnit 3 classes. */
final class OnJUnit4 implements Runner.Adapter {
    @Override
    public void run(Class<?> type, Runner runner) {
        if (!holdsTests(type)) {
            return;
        }
        List<Description> skipped = new ArrayList<>();
        JUnitCore core = new JUnitCore();
        core.addListener(new RunListener() {
            // A test that fails also finishes. Of its two outcomes, the worse counts.
            @Override
            public void testFinished(Description test) {
                note(test, "passed");
            }

            @Override
            public void testFailure(Failure failure) {
                Description test = failure.getDescription();
                if ("initializationError".equals(test.getMethodName())) {
                    runner.unloaded(type.getName(), failure.getException());
                } else {
                    note(test, runner.outcomeOf(failure.getException()));
                    runner.explain(id(test), failure.getException());
                }
            }

            @Override
            public void testAssumptionFailure(Failure failure) {
                skipped.add(failure.getDescription());
                note(failure.getDescription(), "skipped");
            }

            @Override
            public void testIgnored(Description test) {
                note(test, "skipped");
            }

            private void note(Description test, String outcome) {
                if (test.getMethodName() != null) {
                    runner.note(id(test), outcome);
                }
                test.getChildren().forEach(child -> note(child, outcome));
            }
        });
        Result result = core.run(type);
        runner.say(String.format("%s: %d run, %d failed, %d aborted",
                type.getName(), result.getRunCount(), result.getFailureCount(), skipped.size()));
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
