"""Running the examples that were cut from a change's tests, before and after its fix."""

import difflib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from swestream_tui.analysis.examples.cutting import Cut, CutTest
from swestream_tui.analysis.examples.failures import Failure, failure_of
from swestream_tui.analysis.examples.probes import Probe
from swestream_tui.domain.errors import OutOfMemory
from swestream_tui.domain.outcome import Outcome, Pair, TestRun
from swestream_tui.domain.patch import lines_of
from swestream_tui.domain.task import ValidatedChange
from swestream_tui.domain.text import count
from swestream_tui.experiments.workbench import Workbench
from swestream_tui.grading import Exam, NotApplied


@dataclass(frozen=True)
class Example:
    """A cut that was seen to fail before the fix and to pass after it."""

    cut: Cut
    failure: Failure


@dataclass(frozen=True)
class TriedTest:
    """A test with the examples that held."""

    test: CutTest
    examples: tuple[Example, ...]
    failures: dict[str, Failure]
    """How each of its ids failed in validation."""


async def try_examples(
    bench: Workbench, validated: ValidatedChange, tests: Sequence[CutTest], before: TestRun
) -> list[TriedTest]:
    """Makes at most one pair of runs, and none if each example is a whole test. `before` is validation's run."""
    # Waiting for a hang once more would take long, so such a test is shown whole.
    tests = [test if set(before.hung).isdisjoint(test.tests) else _unprobed(test) for test in tests]
    sources, pair = probed_files(tests), Pair(TestRun(), TestRun())
    if ids := sorted({cut.probe.id for test in tests for cut in (*test.cuts, *test.whole) if cut.probe}):
        bench.activity.say(f"running {count(len(ids), 'example')} before and after the fix")
        originals = {test.file.path: test.file.text for test in tests if test.file}
        whole = sorted(sources.keys() - validated.suite.plan.regions.keys())
        patch = "".join(patch_between(path, originals[path], sources[path]) for path in whole)
        with suppress(NotApplied, OutOfMemory):  # It is then the examples that are at fault, and not the task.
            pair = await _run(bench, _with_probed_regions(bench, validated, sources), patch, ids)
    return [tried(test, sources, pair, before) for test in tests]


def probed_files(tests: Sequence[CutTest]) -> dict[str, str]:
    """The text of each test file with its probes in it."""
    probes, texts = defaultdict[str, set[Probe]](set), {}
    for test in tests:
        for cut in (*test.cuts, *test.whole):
            if test.file and cut.probe:
                probes[test.file.path].add(replace(cut.probe, id=""))
                texts[test.file.path] = lines_of(test.file.text)
    for path, lines in texts.items():
        for probe in sorted(probes[path], key=lambda probe: (probe.line, probe.code), reverse=True):
            lines.insert(probe.line - 1, probe.code)
    return {path: "".join(lines) for path, lines in texts.items()}


def tried(test: CutTest, sources: dict[str, str], probed: Pair, before: TestRun) -> TriedTest:
    """Keeps the cuts that held in the `probed` runs.

    A cut that fails after the fix has lost something that it needs, and what it demands would go unshown. The whole
    test is then the example, as it is if no cut fails in the way that the test does.
    """
    path, text = (test.file.path, test.file.text) if test.file else ("", "")
    failures = {name: failure_of(before, name, path, text) for name in test.tests}

    def example(cut: Cut) -> Example | None:
        if cut.probe is None:
            return Example(cut, failures[cut.test])
        # A probe that does not load, or is skipped, shows nothing unless its test does the same.
        if is_sound(cut) and probed.before.outcome(cut.probe.id) in (Outcome.FAILED, before.outcome(cut.test)):
            return Example(cut, failure_of(probed.before, cut.probe.id, path, sources[path]))
        return None

    def is_sound(cut: Cut) -> bool:
        return cut.probe is None or probed.after.outcome(cut.probe.id) is Outcome.PASSED

    examples = list(filter(None, map(example, test.cuts)))
    kinds = {each.failure.kind for each in examples}
    are_sound = all(map(is_sound, test.cuts))
    if are_sound and not examples and any(cut.is_old for cut in test.cuts):
        return TriedTest(test, (), failures)  # An old test that passes alone fails through what others leave.
    if test.whole and not (are_sound and failures[test.whole[0].test].kind in kinds):
        examples = [example(cut) or Example(cut, failures[cut.test]) for cut in test.whole]
    elif {cut.kind for cut in test.cuts} != {cut.kind for cut in test.cuts if is_sound(cut)}:
        examples = []
    return TriedTest(test, tuple(examples), failures)


def _unprobed(test: CutTest) -> CutTest:
    return replace(test, cuts=(), whole=tuple(replace(cut, probe=None) for cut in test.whole))


def _with_probed_regions(bench: Workbench, validated: ValidatedChange, sources: dict[str, str]) -> ValidatedChange:
    """The grader takes the tests inside a source file from the plan, so their probes must be there too."""
    plan, finder = validated.suite.plan, bench.ecosystem.regions
    regions = {path: finder.texts(text) for path, text in sources.items() if finder and path in plan.regions}
    return replace(validated, suite=replace(validated.suite, plan=replace(plan, regions=plan.regions | regions)))


async def _run(bench: Workbench, validated: ValidatedChange, patch: str, ids: list[str]) -> Pair:
    patches = (validated.change.test_patch, validated.suite.generated_patch, patch)
    exam = Exam(validated.candidate.base_commit, validated.suite.plan, patches, only=ids)
    grader = replace(await bench.grader(validated.environment, exam.plan), seconds=validated.validation.time_limit)
    after = await grader.run(exam, validated.change.fix)
    passed = [name for name in ids if after.outcome(name) is Outcome.PASSED]
    return Pair(await grader.run(replace(exam, only=passed)) if passed else TestRun(), after)


def patch_between(path: str, old: str, new: str) -> str:
    rows = difflib.unified_diff(lines_of(old), lines_of(new), f"a/{path}\t", f"b/{path}\t", n=1)
    ended = (row if row.endswith("\n") else f"{row}\n\\ No newline at end of file\n" for row in rows)
    return f"diff --git a/{path} b/{path}\n{''.join(ended)}"
