package swestream;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.testng.IMethodInstance;
import org.testng.ITestNGListener;
import org.testng.ITestResult;
import org.testng.TestListenerAdapter;
import org.testng.TestNG;
import org.testng.annotations.Test;

/**
 * TestNG. The cases of a data provider go by number, in the order in which they ran.
 * A class is run whole if its methods depend on each other or have an order.
 */
final class OnTestNG implements Runner.Adapter {
    @Override
    public void run(Class<?> type, List<String> methods, Runner runner) {
        if (!holdsTests(type)) {
            return;
        }
        List<ITestResult> results = new ArrayList<>();
        TestListenerAdapter counter = new TestListenerAdapter() {
            @Override
            public synchronized void onTestStart(ITestResult result) {
                results.add(result);
            }

            @Override
            public void onTestFailure(ITestResult result) {
                super.onTestFailure(result);
                result.setAttribute("outcome", runner.outcomeOf(result.getThrowable()));
            }
        };
        TestNG testng = new TestNG(false);
        testng.setVerbose(0);
        testng.setTestClasses(new Class<?>[] {type});
        testng.addListener((ITestNGListener) counter);
        if (!methods.isEmpty()) {
            testng.setMethodInterceptor((all, context) -> only(all, methods));
        }
        testng.run();
        counter.getSkippedTests().stream().filter(result -> !results.contains(result)).forEach(results::add);
        results.sort(Comparator.comparing(result -> result.getMethod().getMethodName()));
        // TestNG skips the tests after a set-up that failed, and passes those before a tear-down that did.
        Throwable inHook = counter.getConfigurationFailures().stream()
                .map(ITestResult::getThrowable).filter(Objects::nonNull).findFirst().orElse(null);
        Map<String, Integer> cases = new HashMap<>();
        for (ITestResult result : results) {
            String id = result.getTestClass().getName() + "#" + result.getMethod().getMethodName();
            if (result.getParameters().length > 0) {
                id += "[" + cases.merge(id, 1, Integer::sum) + "]";
            }
            Object failed = result.getAttribute("outcome");
            String outcome = failed != null ? failed.toString() : result.isSuccess() ? "passed" : "skipped";
            Throwable cause = result.getThrowable();
            boolean isFailure = result.getStatus() == ITestResult.FAILURE;
            if (inHook != null && !isFailure) {
                outcome = runner.outcomeOf(inHook);
                cause = inHook;
            }
            String message = isFailure ? runner.explain(id, cause) : Runner.describe(cause);
            runner.note(id, outcome, message, Math.max(0, result.getEndMillis() - result.getStartMillis()) / 1e3);
        }
        int failed = counter.getFailedTests().size();
        int skipped = counter.getSkippedTests().size();
        runner.say(String.format("%s: %d run, %d failed, %d aborted",
                type.getName(), counter.getPassedTests().size() + failed + skipped, failed, skipped));
    }

    private static List<IMethodInstance> only(List<IMethodInstance> all, List<String> methods) {
        boolean ordered = all.stream().map(IMethodInstance::getMethod).anyMatch(test -> test.getPriority() != 0
                || test.getMethodsDependedUpon().length + test.getGroupsDependedUpon().length > 0);
        List<IMethodInstance> chosen = new ArrayList<>(all);
        chosen.removeIf(test -> !ordered && !methods.contains(test.getMethod().getMethodName()));
        return chosen;
    }

    private static boolean holdsTests(Class<?> type) {
        boolean marked = false;
        for (Class<?> level = type; level != null; level = level.getSuperclass()) {
            marked |= level.isAnnotationPresent(Test.class);
            for (Method method : level.getDeclaredMethods()) {
                marked |= method.isAnnotationPresent(Test.class);
            }
        }
        return marked;
    }
}
