package swestream;

import java.util.Arrays;
import java.util.List;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** JUnit 5 and later, with any engine but those for which there is an adapter. */
final class OnPlatform implements Runner.Adapter {
    private Launcher launcher;

    @Override
    public void run(Class<?> type, List<String> methods, Runner runner) {
        LauncherDiscoveryRequest request = LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(type))
                .filters(EngineFilter.excludeEngines("junit-vintage", "testng"))
                .filters((PostDiscoveryFilter) test -> FilterResult.includedIf(isWanted(test, methods)))
                .build();
        launcher = launcher == null ? LauncherFactory.create() : launcher;
        SummaryGeneratingListener counter = new SummaryGeneratingListener();
        launcher.execute(request, new Listener(type, runner), counter);
        TestExecutionSummary counts = counter.getSummary();
        if (counts.getTestsFoundCount() > 0) {
            runner.say(String.format("%s: %d run, %d failed, %d aborted", type.getName(),
                    counts.getTestsStartedCount(), counts.getTestsFailedCount(), counts.getTestsAbortedCount()));
        }
    }

    /** Only Jupiter's tests are filtered, and not those in a fixed order, which may depend on each other. */
    private static boolean isWanted(TestDescriptor test, List<String> methods) {
        TestSource own = test.getSource().orElse(null);
        if (methods.isEmpty() || !(own instanceof MethodSource)
                || !test.getUniqueId().getEngineId().orElse("").equals("junit-jupiter")) {
            return true;
        }
        for (TestDescriptor level = test; level != null; level = level.getParent().orElse(null)) {
            TestSource source = level.getSource().orElse(null);
            if (source instanceof ClassSource && Arrays.stream(((ClassSource) source).getJavaClass().getAnnotations())
                    .anyMatch(mark -> mark.annotationType().getSimpleName().matches("Test(Method|Class)Order"))) {
                return true;
            }
        }
        return methods.contains(((MethodSource) own).getMethodName());
    }

    private static final class Listener implements TestExecutionListener {
        private final Class<?> type;
        private final Runner runner;
        private TestPlan plan;

        Listener(Class<?> type, Runner runner) {
            this.type = type;
            this.runner = runner;
        }

        @Override
        public void testPlanExecutionStarted(TestPlan started) {
            plan = started;
        }

        @Override
        public void executionStarted(TestIdentifier test) {
            runner.start(id(test));
        }

        @Override
        public void executionSkipped(TestIdentifier test, String reason) {
            note(test, "skipped", reason == null ? "" : reason);
        }

        @Override
        public void executionFinished(TestIdentifier test, TestExecutionResult result) {
            Throwable failure = result.getThrowable().orElse(null);
            if (result.getStatus() == TestExecutionResult.Status.FAILED) {
                note(test, runner.outcomeOf(failure), runner.explain(id(test), failure));
            } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
                note(test, "skipped", Runner.describe(failure));
            } else if (test.isTest()) {
                runner.note(id(test), "passed", "");
            }
        }

        /** What befalls a container befalls all that it holds, even the cases that it never came to make. */
        private void note(TestIdentifier test, String outcome, String message) {
            if (test.isTest()) {
                runner.note(id(test), outcome, message);
            } else if (outcome.equals("failed") && test.getSource().orElse(null) instanceof MethodSource) {
                runner.note(id(test) + "[", "unloaded", message);
            }
            plan.getChildren(test).forEach(child -> note(child, outcome, message));
        }

        /** Cases go by number: a display name may hold an address, or what a solution's own toString says. */
        private String id(TestIdentifier test) {
            String className = null;
            String method = null;
            for (TestIdentifier level = test; level != null; level = plan.getParent(level).orElse(null)) {
                TestSource source = level.getSource().orElse(null);
                if (source instanceof MethodSource) {
                    method = ((MethodSource) source).getMethodName();
                } else if (source instanceof ClassSource && className == null && method != null) {
                    className = ((ClassSource) source).getClassName();
                }
            }
            StringBuilder id = new StringBuilder(className == null ? type.getName() : className);
            id.append('#').append(method == null ? test.getDisplayName() : method);
            for (UniqueId.Segment segment : UniqueId.parse(test.getUniqueId()).getSegments()) {
                if (segment.getValue().startsWith("#")) {
                    id.append('[').append(segment.getValue().substring(1)).append(']');
                }
            }
            return id.toString();
        }
    }
}
