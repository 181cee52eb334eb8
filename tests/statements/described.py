"""A change whose statement is made with no sandbox. The test says how each example would run."""

from dataclasses import replace

from swestream_tui import ecosystems
from swestream_tui.checks import statement_findings
from swestream_tui.checks.reading import read_evidence
from swestream_tui.domain.outcome import Outcome, Pair, TestResult, TestRun
from swestream_tui.experiments.examples import probed_files, tried
from swestream_tui.statements import gathering
from swestream_tui.statements.compose import compose
from tests.checks.studied import Studied

WRONG = "AssertionError: assert 1 == 2"


def failing(messages):
    return TestRun(tuple(TestResult(test, Outcome.FAILED, message) for test, message in messages.items()))


class Described:
    """`f2p` gives each test's message before the fix. `fails` gives an example's, or nothing if it passes then."""

    def __init__(
        self, history, base, files, f2p, message="fix", language="python", fails=lambda body: WRONG, issue=None, p2p=()
    ):
        studied = Studied(history, base, files, message, tuple(f2p))
        studied.change = replace(studied.change, passages=(*filter(None, [issue]), *studied.change.passages))
        studied.candidate = replace(studied.candidate, language=language)
        studied.validation = replace(studied.validation, lists=replace(studied.validation.lists, p2p=("old", *p2p)))
        validated, before = studied.task(), failing(f2p)
        validated = replace(validated, suite=replace(validated.suite, plan=replace(validated.suite.plan, touched=p2p)))
        self.tests = gathering.cut(studied.mirror, ecosystems.for_language(language), studied.study, validated, before)
        self.cuts = [cut for test in self.tests for cut in test.cuts]
        self.sources = probed_files(self.tests)
        probes = {
            cut.probe.id: fails(cut.body) for test in self.tests for cut in (*test.cuts, *test.whole) if cut.probe
        }
        after = TestRun(tuple(TestResult(name, Outcome.PASSED) for name in probes))
        pair = Pair(failing({name: text for name, text in probes.items() if text}), after)
        evidence = read_evidence(studied.study, validated, before)
        results = [tried(test, self.sources, pair, before) for test in self.tests]
        reading = gathering.read_change(studied.study, validated, evidence, gathering.calls_in(results))
        self.material = gathering.material_of(validated, evidence, reading, results)
        self.task = replace(compose(self.material), evidence=evidence)
        self.text, self.lists = self.task.statement.text, self.task.validation.lists

    def failed(self, **changes):
        """The checks that the statement fails, once it is changed so."""
        task = replace(self.task, statement=replace(self.task.statement, **changes))
        return {finding.check: finding.message for finding in statement_findings(task) if not finding.passed}
