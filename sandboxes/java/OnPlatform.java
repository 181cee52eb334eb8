package swestream;

import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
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
    public void run(Class<?> type, Runner runner) {
        LauncherDiscoveryRequest request = LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(type))
                .filters(EngineFilter.excludeEngines("junit-vintage", "testng"))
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
        public void executionSkipped(TestIdentifier test, String reason) {
            note(test, "skipped");
        }

        @Override
        public void executionFinished(TestIdentifier test, TestExecutionResult result) {
            if (result.getStatus() == TestExecutionResult.Status.FAILED) {
                Throwable failure = result.getThrowable().orElse(null);
                note(test, runner.outcomeOf(failure));
                runner.explain(id(test), failure);
            } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
                note(test, "skipped");
            } else if (test.isTest()) {
                runner.note(id(test), "passed");
            }
        }

        /** What befalls a container befalls all that it holds, even the cases that it never came to make. */
        private void note(TestIdentifier test, String outcome) {
            if (test.isTest()) {
                runner.note(id(test), outcome);
            } else if (outcome.equals("failed") && test.getSource().orElse(null) instanceof MethodSource) {
                runner.note(id(test) + "[", "unloaded");
            }
            plan.getChildren(test).forEach(child -> note(child, outcome));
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
