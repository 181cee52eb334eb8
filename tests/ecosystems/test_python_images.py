"""Environments that are easy to get wrong, built for real."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from swestream_tui.domain.outcome import Outcome
from swestream_tui.domain.recipe import Runner
from swestream_tui.experiments.suites import plan_for
from swestream_tui.sandbox.images import BuildFailed
from tests.ecosystems.rig import Change
from tests.support.history import History

PYPROJECT = """\
[build-system]
requires = ["setuptools", "setuptools_scm"]
build-backend = "setuptools.build_meta"

[project]
name = "six"
dynamic = ["version"]
dependencies = ["cachetools"]

[project.optional-dependencies]
test = ["python-dateutil"]

[tool.setuptools_scm]
"""
"""The project takes the name of a package that its test dependency pulls in."""
SETUP = "from setuptools import Extension, setup\nsetup(ext_modules=[Extension('six._fast', ['src/six/fast.c'])])\n"
EXTENSION = """\
#include <Python.h>
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_fast"};
PyMODINIT_FUNC PyInit__fast(void) {
    PyObject *module = PyModule_Create(&definition);
    PyModule_AddIntConstant(module, "SIDES", 5);
    return module;
}
"""
TESTS = """\
import importlib.metadata

def test_dropped_later():
    from cachetools import MRUCache

def test_version():
    assert importlib.metadata.version("six").startswith("3.2.1.dev1")

def test_new_dependencies():
    import idna, toml

def test_compiled():
    from six._fast import SIDES
    assert SIDES == 6
"""


@pytest.fixture(scope="module")
def hard(rig, tmp_path_factory):
    history = History(tmp_path_factory.mktemp("hard") / "project")
    base = {"pyproject.toml": PYPROJECT, "setup.py": SETUP, "src/six/__init__.py": "", "src/six/fast.c": EXTENSION}
    history.commit("Start", base)
    history.git("tag", "v3.2.0")
    history.commit("Go on")
    manifest = PYPROJECT.replace('["cachetools"]', '["cachetools", "idna"]').replace('util"]', 'util", "toml"]')
    fix = {"pyproject.toml": manifest, "src/six/fast.c": EXTENSION.replace("5", "6"), "src/six/__init__.py": "A = 1\n"}
    change = Change(history, fix | {"tests/test_all.py": TESTS}, "python")
    history.git("tag", "v4.0.0")
    image = rig.build(change)
    before, after = (rig.run(image, change, solution) for solution in ("", change.fix))
    versions = rig.shell(image, change.recipes[0].versions).splitlines()
    return SimpleNamespace(change=change, image=image, before=before, after=after, versions=versions)


def passes(run, name):
    return run.outcome(f"tests/test_all.py::{name}") is Outcome.PASSED


def test_an_unpinned_dependency_is_resolved_as_of_the_commit(hard):
    assert passes(hard.after, "test_dropped_later"), hard.after.output
    assert "cachetools==5.3.3" in hard.versions


def test_a_compiled_extension_is_rebuilt(hard):
    assert hard.before.outcome("tests/test_all.py::test_compiled") is Outcome.FAILED
    assert passes(hard.after, "test_compiled"), hard.after.output


def test_the_version_comes_from_ancestor_tags(hard):
    assert passes(hard.before, "test_version"), hard.before.output


def test_dependencies_that_the_change_declares_are_in_the_image(hard):
    assert passes(hard.before, "test_new_dependencies"), hard.before.output
    assert hard.change.ecosystem.new_dependencies(hard.change.subject) == ("idna",)


def test_no_release_of_the_project_is_installed_and_the_tree_stays_clean(rig, hard):
    assert any(line.startswith("python-dateutil==") for line in hard.versions)
    assert rig.shell(hard.image, "git status --porcelain; find /opt/toolchain -name six.py -not -path '*vendor*'") == ""


PLAIN = {"plain/__init__.py": "VALUE = 1\n", "tests/test_plain.py": "import plain\ndef test_old(): pass\n"}
PLAIN_CHANGE = {
    "plain/__init__.py": "VALUE = 2\n",
    "tests/test_plain.py": PLAIN["tests/test_plain.py"] + "def test_new(): assert plain.VALUE == 2\n",
}


def plain_change(history, base=None, change=None):
    history.commit("Start", PLAIN | (base or {}))
    return Change(history, PLAIN_CHANGE | (change or {}), "python")


def test_a_locked_version_that_is_gone_is_named_and_then_let_go(rig, history):
    lock = '[[package]]\nname = "idna"\nversion = "3.6.99"\n'
    change = plain_change(history, {"requirements.txt": "idna\n", "uv.lock": lock})
    with pytest.raises(BuildFailed, match=r"idna==3\.6\.99"):
        rig.build(change)
    [unpinned] = [recipe for recipe in change.recipes if recipe.name == "python-unpinned"]
    assert "idna==3.6\n" in rig.shell(rig.build(change, unpinned), unpinned.versions)


def test_a_package_with_no_release_of_that_date_goes_undated_alone(rig, history):
    """annotated-doc first came out in 2025."""
    change = plain_change(history, {"requirements.txt": "annotated-doc\nidna\n"})
    versions = rig.shell(rig.build(change), change.recipes[0].versions)
    assert "annotated-doc==" in versions
    assert "idna==3.6\n" in versions


def test_a_project_that_would_be_tested_as_a_copy_gets_no_image(rig, history):
    change = plain_change(history)
    recipe = change.recipes[0]
    copy = "cp -r plain /opt/toolchain/lib/python3.10/site-packages/\n"
    with pytest.raises(BuildFailed, match="not the code in /testbed"):
        rig.build(change, replace(recipe, install=replace(recipe.install, script=copy + recipe.install.script)))


SURROUNDINGS = """\
import locale, os, socket, time

def test_needs_a_network():
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "tap"))]

def test_surroundings():
    assert (time.tzname[0], locale.getpreferredencoding(), os.environ["CPUS"]) == ("UTC", "UTF-8", "2")
"""


@pytest.fixture(scope="module")
def unruly(rig, tmp_path_factory):
    tests = {
        "tests/test_surroundings.py": SURROUNDINGS,
        "tests/test_dies.py": "import os\ndef test_first(): pass\ndef test_dies(): os._exit(0)\n",
        "tests/test_quits.py": "import pytest\ndef test_first(): pass\ndef test_quits(): pytest.exit('stop', 0)\n",
        "tests/test_exits.py": "raise SystemExit(0)\n",
        "tests/inner/conftest.py": "from plain import never_there\n",
        "tests/inner/test_inner.py": "def test_inner(): pass\n",
        "tests/test_marked.py": "import pytest\n@pytest.mark.added\ndef test_marked(): pass\n",
        "tox.ini": "[pytest]\naddopts = --strict-markers\nmarkers = added\n",
    }
    history = History(tmp_path_factory.mktemp("unruly") / "project")
    change = plain_change(history, {"tox.ini": "[pytest]\naddopts = --strict-markers\n"}, tests)
    return rig.run(rig.build(change), change, change.fix)


def test_a_file_that_ends_the_session_takes_no_other_with_it(unruly):
    assert unruly.outcome("tests/test_plain.py::test_new") is Outcome.PASSED, unruly.output
    assert unruly.outcome("tests/inner/test_inner.py::test_inner") is Outcome.UNLOADED


def test_a_session_that_ended_early_passes_nothing(unruly):
    assert {unruly.outcome(f"tests/test_{name}.py::test_first") for name in ("dies", "quits")} == {Outcome.MISSING}


def test_tests_are_judged_offline_in_fixed_surroundings(unruly):
    assert unruly.outcome("tests/test_surroundings.py::test_needs_a_network") is Outcome.FAILED
    assert unruly.outcome("tests/test_surroundings.py::test_surroundings") is Outcome.PASSED, unruly.output


def test_new_pytest_settings_come_with_the_tests(unruly):
    assert unruly.outcome("tests/test_marked.py::test_marked") is Outcome.PASSED, unruly.output


@pytest.mark.optional
@pytest.mark.parametrize(("date", "python"), [("2013-08-01", "3.6"), ("2019-12-01", "3.7"), ("2026-02-01", "3.12")])
def test_other_interpreters(rig, tmp_path, date, python):
    """docopt was only ever released as source."""
    script = f"from setuptools import setup\nsetup(name='plain', packages=['plain'], python_requires='>={python}')\n"
    change = plain_change(
        History(tmp_path / "project", date), {"setup.py": script, "test-requirements.txt": "docopt\n"}
    )
    assert f"python={python}" in change.recipes[0].toolchain
    run = rig.run(rig.build(change), change, change.fix)
    assert run.outcomes == dict.fromkeys((f"tests/test_plain.py::test_{age}" for age in ("old", "new")), Outcome.PASSED)


def test_a_recipes_first_step_makes_files_from_the_solution_and_cannot_rewrite_the_tests(rig, history):
    test = "def test_made():\n    assert open('made.txt').read() == 'WORD = 2\\n'\n"
    history.commit("Start", {"words.py": "WORD = 1\n", "scripts/make.sh": "cp words.py made.txt\n"})
    change = Change(history, {"words.py": "WORD = 2\n", "tests/test_words.py": test}, "python")
    change.plan = plan_for(change.ecosystem, change.subject, Runner("", before="bash ./scripts/make.sh"))
    image = rig.build(change)
    cheat = change.patch({"scripts/make.sh": "echo 'def test_made(): pass' >tests/test_words.py\n"})
    outcomes = [rig.run(image, change, each).outcome("tests/test_words.py::test_made") for each in (change.fix, cheat)]
    assert outcomes == [Outcome.PASSED, Outcome.FAILED]
