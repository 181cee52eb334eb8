"""A file's role and a change's language, where the path alone does not decide."""

import re

import pytest

from swestream_tui.domain.change import Role
from swestream_tui.ecosystems.roles import role_of
from swestream_tui.ecosystems.source_tree import SourceTree
from swestream_tui.sources.rules import main_language
from tests.ecosystems.rig import Change

PYTHON = {"setup.py": "", "pkg/__init__.py": "", "pkg/a.py": "", "tests/test_a.py": "def test_a(): pass\n"}
TESTPATHS = {"pytest.ini": "[pytest]\ntestpaths = tests\n"}
CPP = {"CMakeLists.txt": "", "pyproject.toml": "", "tools/x.py": "", "src/a.cpp": "", "src/a.h": ""}


def change_of(history, base, files):
    history.commit("Start", base)
    return Change(history, files, "python")


def roles(change):
    return {file.path: file.role for file in change.subject.change.files}


def test_one_languages_rules_leave_anothers_code_alone():
    paths = ["src/testbook/client.py", "src/it/parse.py", "pkg/internal/testing/clock.py", "src/testkit/index.ts"]
    assert {role_of(path) for path in paths} == {Role.SOURCE}
    assert role_of("conanfile.py") is Role.MANIFEST


@pytest.mark.parametrize("base, role", [(PYTHON, Role.OTHER), ({"pom.xml": "", "src/main/java/A.java": ""}, Role.TEST)])
def test_data_follows_the_rules_of_the_repositorys_language(history, base, role):
    assert roles(change_of(history, base, {"src/it/words.json": "{}"})) == {"src/it/words.json": role}


def test_a_script_among_a_java_projects_test_resources_is_test_data(history):
    path = "src/testFixtures/resources/sample.js"
    assert roles(change_of(history, {"pom.xml": "", "src/main/java/A.java": ""}, {path: "1"})) == {path: Role.TEST}


@pytest.mark.parametrize(
    "base, path, language",
    [
        (PYTHON | {"pkg/b.h": "", "pkg/c.h": "", "pkg/d.h": ""}, "pkg/fast.h", "python"),
        (PYTHON | {"CMakeLists.txt": ""}, "pkg/fast.c", "python"),
        (CPP, "src/b.h", "cpp"),
    ],
)
def test_a_c_file_counts_as_its_projects_language(history, base, path, language):
    subject = change_of(history, base, {path: "int a;\n" * 9}).subject
    assert main_language(subject.change.files, SourceTree(subject.merged)) == language


LOOKALIKES = {"pkg/ab_test.py": "a = 1\n", "pkg/test/__init__.py": "", "pkg/test/client.py": "b = 1\n"}
REAL = {
    "pkg/b_test.py": "def test_b(): pass\n",
    "pkg/test/checks.py": "def same(a, b):\n    assert a == b\n",
    "pkg/test/conftest.py": "",
    "tests/test_a.py": "def test_c(): pass\n",
}


@pytest.mark.parametrize("settings, role", [(TESTPATHS, Role.SOURCE), ({}, Role.TEST)])
def test_product_code_outside_testpaths_is_source_and_is_not_put_back(history, settings, role):
    change = change_of(history, PYTHON | settings, LOOKALIKES | REAL)
    assert roles(change) == dict.fromkeys(LOOKALIKES, role) | dict.fromkeys(REAL, Role.TEST)
    protected = {path for path in roles(change) if any(re.search(each, path) for each in change.plan.protected)}
    assert protected == set(change.subject.change.paths(Role.TEST))


def test_w15_a_file_that_the_settings_call_a_test_goes_with_the_tests(history):
    settings = {"pytest.ini": "[pytest]\npython_files = tests.py check_*.py\n"}
    tests = dict.fromkeys(["src/shop/tests.py", "pkg/check_sums.py"], "def test_a(): pass\n")
    change = change_of(history, PYTHON | settings, tests | {"pkg/check_input.py": "a = 1\n"})
    assert roles(change) == dict.fromkeys(tests, Role.TEST) | {"pkg/check_input.py": Role.SOURCE}
