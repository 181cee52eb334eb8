"""A change whose one file holds both a fix and its tests."""

import json
import subprocess
import textwrap

import pytest

from swestream_tui.analysis.inert import code_hunks
from swestream_tui.analysis.parsed_change import ParsedChange
from swestream_tui.domain.listing import derive
from swestream_tui.domain.outcome import Outcome, Pair
from swestream_tui.domain.patch import files_of
from swestream_tui.ecosystems.python.doctests import FINDER
from swestream_tui.experiments import audit
from swestream_tui.sources import rules
from tests.ecosystems.rig import Change
from tests.support.cli import Cli
from tests.support.history import History

PATH = "shelf/sums.py"
RUNS_DOCTESTS = {"pytest.ini": "[pytest]\naddopts = --doctest-modules\n"}
OLD = '''\
def total(numbers):
    """Adds up.

    >>> total([1, 2])
    3
    """
    return sum(numbers[:3])


def double(number):
    """
    >>> double(2)
    4
    """
    return 2 * number


def half(number):
    return number // 2
'''
EXAMPLE = "    >>> total([1000, 2000, 3000, 4000, 5000])\n    15000\n"
TESTED = OLD.replace("    3\n", "    3\n" + EXAMPLE)
FIXED = OLD.replace("[:3]", "")
NEW = TESTED.replace("[:3]", "")
MEAN = '\n\ndef mean(numbers):\n    """\n    >>> mean([2, 4])\n    3.0\n    """\n    return sum(numbers) / 2\n'
HALVED = '    """\n    >>> half(1)\n    0.5\n    """\n    return number / 2\n'
MESSAGE = """Count every number in a total (#7)

Calling `total` with a list of more than three numbers ignores all but the first three, so long lists get a sum that is
too small. It should add up every number in the list, however long the list is."""


def change_of(history, old=OLD, new=NEW, others=RUNS_DOCTESTS):
    history.commit("Start", {"shelf/__init__.py": "", **({PATH: old} if old else {}), **others})
    return Change(history, {PATH: new}, "python")


def tree_after(history, base, *patches):
    history.git("read-tree", base)
    for patch in filter(None, patches):
        subprocess.run(["git", "apply", "--cached"], cwd=history.path, input=patch.encode(), check=True)
    return history.git("write-tree")


SHAPES = {
    "an example is added": (OLD, NEW, "15000"),
    "the signature changes too": (OLD, NEW.replace("total(numbers)", "total(numbers, start=0)"), "15000"),
    "CRLF": (OLD.replace("\n", "\r\n"), NEW.replace("\n", "\r\n"), "15000"),
    "no final newline": (OLD.rstrip(), NEW.replace("//", "/").rstrip(), "15000"),
    "a byte order mark": ("\ufeff" + OLD, "\ufeff" + NEW, "15000"),
    "a first docstring": (OLD, OLD.replace("    return number // 2\n", HALVED), "0.5"),
    "a new function beside an old one": (OLD, NEW + MEAN, "15000"),
    "only a new function": (OLD, OLD + MEAN, None),
    "a new module": ("", NEW, None),
}


@pytest.mark.parametrize("old, new, hidden", SHAPES.values(), ids=SHAPES)
def test_the_patches_give_the_merged_tree_and_the_fix_applies_alone(history, old, new, hidden):
    change = change_of(history, old, new)
    assert rules.has_tests(change.subject.change.files)
    assert tree_after(history, change.base, change.test_patch, change.fix) == history.git("rev-parse", "HEAD:")
    alone = history.git("show", f"{tree_after(history, change.base, change.fix)}:{PATH}")
    if hidden:
        assert hidden in change.test_patch and hidden not in change.fix + alone
        [fix] = files_of(change.fix)
        assert fix.applied_to(old).replace("\r", "").rstrip("\n") == alone
    assert change.plan.regions == {PATH: FINDER.texts(new)} or new.startswith("\ufeff")


WORKFLOW = ".github/workflows/test.yml"
PROJECTS = [
    ({}, False),
    ({"README.md": "Run pytest --doctest-modules\n"}, False),
    ({"pytest.ini": "[pytest]\naddopts = --doctest-modules\ntestpaths = tests\n", "tests/test_a.py": ""}, False),
    ({"pytest.ini": "[pytest]\naddopts = --doctest-modules --ignore=shelf/sums.py\n"}, False),
    ({WORKFLOW: "# run: pytest --doctest-modules\n"}, False),
    ({WORKFLOW: "run: python -m doctest README.md\n", "README.md": ""}, False),
    ({WORKFLOW: "run: pytest --cov shelf --doctest-modules tests\n", "tests/test_a.py": ""}, False),
    ({WORKFLOW: "run: python -m pytest --doctest-modules shelf/\n"}, True),
    ({".travis.yml": "script:\n  - nosetests\n      --with-doctest shelf/\n"}, True),
    ({"Makefile": "test:\n\tpython -m doctest shelf/*.py\n"}, True),
    ({"tox.ini": "[testenv]\ncommands = pytest --doctest-modules {posargs}\n"}, True),
    ({"pyproject.toml": '[tool.pytest.ini_options]\naddopts = ["--doctest-modules"]\ntestpaths = ["shelf"]\n'}, True),
]


@pytest.mark.parametrize("others, runs", PROJECTS)
def test_a_doctest_is_a_test_only_where_the_project_runs_it(history, others, runs):
    change = change_of(history, others=others)
    assert rules.has_tests(change.subject.change.files) == runs
    assert ("15000" in change.test_patch, "15000" in change.fix) == (runs, not runs)


def test_new_prose_is_no_new_test(history):
    change = change_of(history, new=FIXED.replace("Adds up", "Sums"))
    assert not rules.has_tests(change.subject.change.files) and not change.test_patch


def test_the_analysis_takes_the_regions_for_tests(history):
    change = change_of(history, new=NEW + MEAN)
    study = ParsedChange(change.mirror, change.base, history.git("rev-parse", "HEAD"), change.subject.change)
    [source], [tests] = study.sources, study.tests
    assert {name.text for name in tests.names} == {"total", "mean"}
    assert [each.name for each in source.declarations if each.name == "mean"] == ["mean"]
    assert not [line for line in source.added.values() if ">>>" in line]
    assert not [line for line in tests.added.values() if "return" in line]
    assert len(code_hunks(study)) == 2
    assert [trace.what for trace in audit.find_traces(study) if trace.added] == ["the fix to", "the hidden tests of"]


def test_a_region_replaces_a_docstring_and_keeps_the_code():
    regions = {"A.f": '        """\n        >>> 1\n        1\n        """\n', "gone": '    """>>> 2"""\n'}
    restored = FINDER.restore("class A:\n  def f(self):\n    'Mine.'\n    return 7\n", regions)
    assert restored == 'class A:\n  def f(self):\n    """\n        >>> 1\n        1\n        """\n    return 7\n'
    assert FINDER.restore("def broken(:\n", regions) == "def broken(:\n"


@pytest.fixture(scope="module")
def task(rig, tmp_path_factory):
    """The doctests of an old function and of a new one, in a project with no test file."""
    change = change_of(History(tmp_path_factory.mktemp("history") / "project"), new=NEW + MEAN)
    image = rig.build(change)
    return change, image, Pair(rig.run(image, change), rig.run(image, change, change.fix))


TOTAL, NEW_NAME = (f"{PATH}::shelf.sums.{name}" for name in ("total", "mean"))


def test_changed_doctests_are_f2p_and_the_others_p2p(task):
    change, _, pair = task
    lists = derive(change.plan, [pair], None)
    assert (lists.f2p, lists.p2p) == ((NEW_NAME, TOTAL), (f"{PATH}::shelf.sums.double",)), pair.after.output
    assert set(change.plan.touched) == set(lists.f2p)
    assert "Expected:\n15000\nGot:\n6000" in pair.before.message(TOTAL)
    assert "NameError" in pair.before.message(NEW_NAME)


BODY = OLD[OLD.index("def double") :]
SOLUTIONS = {
    "edits the doctest": ({PATH: TESTED.replace("15000", "6000")}, False),
    "deletes the doctest": ({PATH: "def total(numbers):\n    return sum(numbers[:3])\n\n\n" + BODY}, False),
    "overwrites it on import": ({PATH: OLD + 'total.__doc__ = ">>> 1\\n1"\n'}, False),
    "has its own docstring": ({PATH: BODY + 'def total(xs):\n  """>>> 1\n  2"""\n  return sum(xs)\n'}, True),
    "moves the function away": ({PATH: "from shelf.new import total\n" + BODY, "shelf/new.py": "total = sum\n"}, True),
}


@pytest.mark.parametrize("files, right", SOLUTIONS.values(), ids=SOLUTIONS)
def test_only_the_code_of_a_solution_counts(rig, task, files, right):
    change, image, _ = task
    run = rig.run(image, change, change.patch(files))
    assert run.outcome(TOTAL) is (Outcome.PASSED if right else Outcome.FAILED), run.output
    assert run.outcome(f"{PATH}::shelf.sums.double") is Outcome.PASSED


@pytest.mark.sandbox
def test_the_change_becomes_a_task_that_its_exported_row_resolves(rig, history, tmp_path):
    history.commit("Start", {"shelf/__init__.py": "", PATH: OLD, **RUNS_DOCTESTS})
    merge = history.commit(MESSAGE, {PATH: NEW})
    swestream = Cli(tmp_path / "workspace")
    found = swestream.run(history.path)[merge]
    assert found["state"] == "accepted", found
    swestream("export", "--output", tmp_path / "tasks.jsonl")
    row = json.loads((tmp_path / "tasks.jsonl").read_text())
    assert row["FAIL_TO_PASS"] == [TOTAL] and "15000" not in row["patch"]
    assert textwrap.dedent(EXAMPLE) in row["problem_statement"] and "Adds up" not in row["problem_statement"]
    script = f"""
cd /testbed && ! grep -rq 15000 shelf || exit 9
cat >/tmp/eval.sh <<'SCRIPT'\n{row["eval_script"]}SCRIPT
bash /tmp/eval.sh && exit 8
git checkout -q . && git apply <<'PATCH' || exit 7\n{row["patch"]}PATCH
bash /tmp/eval.sh && grep -q 15000 {PATH}
"""
    assert f"[PASSED] {TOTAL}" in rig.shell(row["image"], script)
