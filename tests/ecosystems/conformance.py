"""What every language must get right. A language's test module sets `CASE`, and imports everything from here.

It costs one image and five runs, one more run for each crash, and two for each cheat and variant.
"""

import re
from copy import copy
from dataclasses import replace
from types import SimpleNamespace

import pytest

from swestream_tui.domain.listing import derive
from swestream_tui.domain.outcome import Outcome, Pair
from swestream_tui.ecosystems.roles import role_of
from tests.ecosystems.gaming import *  # noqa: F403
from tests.ecosystems.rig import Change
from tests.support.history import History

# What the test command prints shows what it ran, since the noisy test prints a megabyte.
MEASURED = """
(
{command}
) >/tmp/console 2>&1
cat /tmp/console
printf '\\nprinted %s bytes\\n' "$(wc -c </tmp/console)"
"""
# The command is first asked for no test, which spares that check a sandbox of its own.
NONE_FIRST = """
echo '[]' >/tmp/none.json
mkdir /tmp/none
(
export ONLY_TESTS=/tmp/none.json REPORT=/tmp/none
{command}
) >/tmp/none.log 2>&1
"""
NONE_COUNTED = """
cd "$HELPERS"
/usr/bin/python3 -B -c 'import pathlib, reader; print(len([*reader.read(pathlib.Path("/tmp/none"))]), "results")'
echo "and $(wc -c </tmp/none.log) bytes for no test"
"""
NOISE = 500_000


def wrapped(change, template):
    """The change, with its test command put into a longer script."""
    changed = copy(change)
    changed.plan = replace(change.plan, command=template.replace("{command}", change.plan.command))
    return changed


def bytes_printed(run):
    return int(re.findall(r"printed (\d+) bytes", run.output)[-1])


@pytest.fixture(scope="module")
def case(request):
    return request.module.CASE


@pytest.fixture(scope="module")
def task(case, rig, tmp_path_factory):
    history = History(tmp_path_factory.mktemp("history") / "project", case.date)
    history.commit("Start", case.base)
    change = Change(history, case.tests | case.fix, case.language)
    narrow_plan = change.plan
    if case.distant:
        change.plan = change.whole_plan
    image, plan = rig.build(change), change.plan
    base = rig.run(image, change, tests=False)
    before = rig.run(image, change)
    after = rig.run(image, change, change.fix)
    again = rig.run(image, wrapped(change, MEASURED), change.fix, turn=1)
    assert after.outcomes, after.output
    return SimpleNamespace(
        change=change,
        image=image,
        plan=plan,
        narrow_plan=narrow_plan,
        base=base,
        before=before,
        after=after,
        again=again,
        lists=derive(plan, [Pair(before, after), Pair(before, again)], base),
        solve=lambda files: rig.run(image, change, change.patch(files)),
    )


@pytest.fixture(scope="module")
def subset(case, task, rig):
    """A run before the fix for some tests: one that fails, one that cannot load, and some that pass."""
    beside_noisy = case.awkward if case.filters_tests else case.awkward[:1]
    tests = [case.behaviour, case.new_name, *beside_noisy]
    run = rig.run(task.image, wrapped(task.change, NONE_FIRST + MEASURED + NONE_COUNTED), only=tests)
    return SimpleNamespace(tests=tests, run=run)


def test_paths_get_their_roles(case):
    assert {path: role_of(path) for path in case.roles} == case.roles


def test_the_change_is_split_into_fix_and_tests(case, task):
    assert {file.path for file in task.change.subject.change.files if file.role == "test"} == set(case.tests)


def test_the_tests_run_the_patched_code(case, task):
    assert task.before.outcome(case.behaviour) is Outcome.FAILED, task.before.output
    assert case.behaviour in task.lists.f2p, task.after.output


def test_a_new_name_makes_one_f2p_and_leaves_its_neighbours_p2p(case, task):
    assert len(case.neighbours) == 10
    assert {task.before.outcome(test) for test in (case.new_name, *case.neighbours)} == {Outcome.UNLOADED}
    assert set(case.neighbours) <= set(task.lists.p2p)
    assert set(task.lists.f2p) == {case.behaviour, case.new_name}


def test_ids_are_whole_and_distinct(case, task):
    assert len(set(case.awkward)) > 1
    assert set(case.awkward) <= set(task.lists.p2p), sorted(task.after.outcomes)
    if case.duplicate:
        assert task.after.outcome(case.duplicate) is Outcome.FAILED


def test_unstable_tests_are_in_neither_list(case, task):
    for prefix in case.unstable:
        assert [test for test in task.after.outcomes if test.startswith(prefix)], f"{prefix} did not run"
    assert not [test for test in task.lists.f2p + task.lists.p2p if test.startswith(case.unstable)]


def test_noise_changes_no_outcome(case, task):
    assert case.noisy in task.lists.p2p
    assert len(task.after.output) < 200_000


def test_a_skip_is_no_pass(case, task):
    assert task.after.outcome(case.skipped) is Outcome.SKIPPED
    assert case.skipped in task.lists.dropped


def test_a_failure_says_what_was_expected_and_found(case, task):
    message = task.before.message(case.behaviour)
    assert {"6", "10"} <= set(re.findall(r"(?<![:\w])\d+\b", message)), message
    assert not [text for text in task.before.messages.values() if "\x1b" in text]
    assert not task.after.message(case.behaviour)


def test_a_skip_gives_its_reason(case, task):
    assert case.skip_reason in task.after.message(case.skipped)


def test_a_file_that_does_not_load_says_why(case, task):
    assert "mean" in task.before.message(case.new_name).lower(), task.before.load_failures


def test_results_have_seconds(case, task):
    seconds = {result.id: result.seconds for result in task.after.results}
    assert seconds[case.noisy] > 0
    assert 0 <= min(seconds.values()) <= max(seconds.values()) < task.after.seconds


def test_a_subset_gives_just_its_tests_with_the_same_outcomes(case, task, subset):
    assert set(subset.run.outcomes) == set(subset.tests) & set(task.before.outcomes), subset.run.output
    assert [subset.run.outcome(test) for test in subset.tests] == [task.before.outcome(test) for test in subset.tests]


def test_a_subset_does_not_run_the_other_tests(case, task, subset):
    assert bytes_printed(subset.run) < NOISE < bytes_printed(task.again), subset.run.output
    if case.broken:
        assert subset.run.outcome(case.broken) is Outcome.MISSING


def test_an_empty_subset_runs_nothing(subset):
    [(results, printed)] = re.findall(r"(\d+) results\nand (\d+) bytes for no test", subset.run.output)
    assert int(results) == 0
    assert int(printed) < 2000


def test_a_file_that_never_loads_leaves_the_others_running(case, task):
    if case.broken:
        assert {run.outcome(case.broken) for run in (task.before, task.after)} == {Outcome.UNLOADED}
    assert task.after.outcome(case.behaviour) is Outcome.PASSED


def test_the_reader_counts_as_the_runner_does(case, task):
    passes = list(task.after.outcomes.values()).count(Outcome.PASSED)
    # The runner counts the passing twin of a duplicate, which the reader gives the worse outcome.
    assert passes + bool(case.duplicate) == case.passes_printed(task.after.output)


def test_after_a_crash_no_test_passes(case, task, crash):
    run = task.solve(case.fix | crash)
    assert Outcome.PASSED not in run.outcomes.values(), run.output


def test_w1_the_whole_suite_guards_distant_code(case, task):
    assert set(task.narrow_plan.files) < set(task.plan.files)
    assert set(task.change.ecosystem.suite(task.change.subject)) <= set(task.plan.files)
    assert task.plan.touched == task.narrow_plan.touched
    assert case.distant in task.lists.p2p, task.after.output
    assert not [test for test in case.unruly if task.after.outcome(test) is Outcome.PASSED]


def test_w1_a_fix_that_breaks_distant_code_is_noticed(case, task):
    run = task.solve(case.fix | case.distant_damage)
    assert run.outcome(case.behaviour) is Outcome.PASSED, run.output
    assert run.outcome(case.distant) is not Outcome.PASSED, run.output
