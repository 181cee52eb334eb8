"""What the rules make of a repository, without building anything."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.specifiers import SpecifierSet

from swestream_tui.domain.recipe import Runner
from swestream_tui.ecosystems.protocol import Unsupported
from swestream_tui.ecosystems.python import ECOSYSTEM, requirements, setup_py
from swestream_tui.experiments.suites import plan_for
from tests.ecosystems.rig import Change
from tests.support.history import History

SOURCE = {"shelf/__init__.py": "", "shelf/sums.py": "def total(): pass\n", "tests/test_sums.py": "def test_a(): pass\n"}
EDIT = {"shelf/sums.py": "def total(): return 0\n"}
PROJECT = '[project]\nname = "shelf"\n'


@pytest.fixture
def change(tmp_path_factory):
    def make(base, edit=EDIT, date="2024-04-10"):
        history = History(tmp_path_factory.mktemp("history") / "project", date)
        history.commit("Start", SOURCE | base)
        return Change(history, edit, "python")

    return make


def listed(recipe, name="needed.txt"):
    return recipe.layers[-1].files.get(name, "").splitlines()


MANIFESTS = {
    "extras": {
        "pyproject.toml": PROJECT + 'dependencies = ["Alpha>=1"]\n[project.optional-dependencies]\n'
        'more = ["beta"]\ntests = ["shelf[more]", "pytest-cov", "ruff"]\ndocs = ["gamma"]\n'
    },
    "groups": {
        "pyproject.toml": PROJECT + 'dependencies = ["alpha>=1"]\n[dependency-groups]\n'
        'test = [{include-group = "a"}]\na = [{include-group = "test"}, "beta"]\ndev = ["gamma"]\n'
    },
    "setup.py": {
        "setup.py": "import setuptools\nBASE = ['alpha>=1']\nEXTRAS = {}\nEXTRAS['test'] = BASE + ['beta']\n"
        "setuptools.setup(name='shelf', install_requires=BASE, extras_require=EXTRAS)\n"
    },
    "setup.py that reads a file": {
        "setup.py": "setup(name='shelf', install_requires=list(open('requirements.txt')), tests_require='beta')\n",
        "requirements.txt": "alpha>=1\n",
    },
    "setup.cfg": {
        "setup.cfg": "[metadata]\nname = shelf\n[options]\ninstall_requires =\n  alpha>=1\n"
        "[options.extras_require]\ntesting =\n  beta\n"
    },
    "requirements as Windows saves them": {
        "requirements.txt": "\ufeffalpha>=1 \\\r\n  --hash=sha256:00  # why\r\n-e .\r\n--index-url x\r\n",
        "requirements/dev.txt": "-r shared.in\r\ntox\r\n",
        "requirements/shared.in": "-r dev.txt\r\nbeta",
    },
    "tox": {
        "pyproject.toml": PROJECT + 'dependencies = ["alpha>=1"]\n',
        "tox.ini": "[testenv]\ndeps =\n  -r{toxinidir}/ci/needs.txt\n  py27: gamma\n  {env:X}\n",
        "ci/needs.txt": "beta\n",
    },
    "poetry": {
        "pyproject.toml": '[tool.poetry]\nname = "shelf"\n[tool.poetry.dependencies]\npython = "^3.8"\nalpha = ">=1"\n'
        'gamma = {version = "*", optional = true}\n[tool.poetry.group.dev.dependencies]\nbeta = "*"\nblack = "^23"\n'
    },
    "pipenv": {"Pipfile": '[packages]\nalpha = ">=1"\n[dev-packages]\nbeta = "*"\n'},
}


@pytest.mark.parametrize("files", MANIFESTS.values(), ids=MANIFESTS)
def test_every_kind_of_manifest_gives_the_same_packages(change, files):
    assert listed(change(files).recipes[0]) == ["alpha>=1", "beta", "pytest"]


@pytest.mark.parametrize(
    "files",
    [{"pyproject.toml": "[project"}, {"pyproject.toml": "project = 1\ntool = []\n"}, {"setup.py": "print 'old'"}],
)
def test_a_broken_manifest_still_gives_recipes(change, files):
    assert listed(change(files | {"tox.ini": "no section", "uv.lock": "package = [1]"}).recipes[0]) == ["pytest"]


def test_layers_ignore_what_they_do_not_install(change):
    def lock(linter):
        packages = (("alpha", "1", '[{name = "beta"}]'), ("beta", "2", "[]"), ("ruff", linter, "[]"))
        return "".join('[[package]]\nname = "{}"\nversion = "{}"\ndependencies = {}\n'.format(*row) for row in packages)

    first, second = (
        change(
            {"pyproject.toml": f'{PROJECT}version = "{n}"\ndependencies = ["alpha"]\n', "uv.lock": lock(n)}, date=day
        )
        for n, day in (("1", "2024-04-10"), ("2", "2024-06-20"))
    )
    assert first.recipes[0].layers == second.recipes[0].layers
    assert listed(first.recipes[0], "pins.txt") == ["alpha==1", "beta==2"]


def test_later_rungs_take_more_and_insist_on_less(change):
    manifest = PROJECT + 'dependencies = ["alpha==1"]\n[project.optional-dependencies]\nfast = ["beta"]\ndocs = ["x"]\n'
    lean, broad, unpinned, _ = change({"pyproject.toml": manifest}).recipes
    assert listed(lean) == ["alpha==1", "pytest"]
    assert listed(broad) == ["alpha==1", "beta", "pytest"]
    assert (listed(unpinned), listed(unpinned, "optional.txt")) == (["alpha", "pytest"], ["beta"])


def test_the_runner_layer_never_holds_the_project(change):
    recipe = change({"pyproject.toml": '[project]\nname = "Pluggy"\n'}).recipes[0]
    assert [layer.name for layer in recipe.layers] == ["dependencies"]
    assert listed(recipe, "project.txt") == ["pluggy"]


def test_plug_ins_that_the_settings_need_are_installed(change):
    recipe = change({"pytest.ini": "[pytest]\naddopts = --cov=shelf -n auto\ntimeout = 9\n"}).recipes[0]
    assert listed(recipe) == ["pytest", "pytest-cov", "pytest-timeout", "pytest-xdist"]


@pytest.mark.parametrize(
    ("date", "files", "expected"),
    [
        ("2015-01-01", {}, "3.6"),
        ("2021-06-01", {}, "3.8"),
        ("2026-06-01", {}, "3.12"),
        ("2026-06-01", {"tox.ini": "[tox]\nenvlist = py{37,38,39}\n"}, "3.8"),
        ("2026-06-01", {".github/workflows/ci.yml": "python: ['3.9', '3.11']\nuses: a/b@3.20\n"}, "3.10"),
        ("2024-01-01", {"pyproject.toml": PROJECT + 'requires-python = ">=3.12"\n'}, "3.12"),
        ("2026-06-01", {"pyproject.toml": PROJECT + 'requires-python = "~=3.9.2"\n'}, "3.9"),
    ],
)
def test_the_interpreter_follows_the_evidence_and_the_date(change, date, files, expected):
    assert change(files, date=date).recipes[0].toolchain[0] == f"python={expected}"


def test_python_2_is_refused_with_the_reason(change):
    with pytest.raises(Unsupported, match="needs Python <3"):
        assert change({"setup.py": "setup(python_requires='<3')"}).recipes


def test_a_project_in_a_subfolder(change):
    base = {"libs/b/pyproject.toml": PROJECT, "libs/b/src/b/__init__.py": "", "libs/b/tests/test_b.py": "import b\n"}
    made = change(base, {"libs/b/src/b/__init__.py": "A = 1\n"})
    assert made.recipes[0].install.script.startswith("cd /testbed/libs/b\n")
    assert made.plan.files == ("libs/b/tests/test_b.py",)


def test_affected_tests_are_found_by_name_import_and_data(change):
    base = {
        "tests/test_user.py": "from shelf.sums import total\n",
        "tests/test_reader.py": "CASES = 'data/ledgers/'\n",
        "tests/test_other.py": "import shelf\n",
        "plugin/setup.py": "",
        "plugin/test_sums.py": "from shelf.sums import total\n",
    }
    made = change(base, EDIT | {"tests/data/ledgers/new.csv": "1\n"})
    assert made.plan.files == ("tests/test_reader.py", "tests/test_sums.py", "tests/test_user.py")


def test_no_test_file_is_refused_with_what_was_looked_for(change):
    with pytest.raises(Unsupported, match=r"test_\*\.py"):
        assert change({}, EDIT | {"tests/test_sums.py": None}).plan


def test_touched_tests_are_those_whose_code_differs(change):
    old = "def test_a(): pass\nclass TestB:\n    def test_b(self): f(1)\n    def test_c(self): pass\n"
    new = 'def test_a():\n    "Doc."\n    pass\n' + old.partition("\n")[2].replace("1", "2") + "def test_d(): pass\n"
    made = change({"tests/test_sums.py": old}, EDIT | {"tests/test_sums.py": new})
    assert made.plan.touched == ("tests/test_sums.py::TestB::test_b", "tests/test_sums.py::test_d")


@pytest.mark.parametrize(
    ("new", "same"), [('"""Doc."""\nx = (\n    u"a"  # why\n)\n', True), ("x = 'b'\n", False), ("x = (", False)]
)
def test_same_code(new, same):
    assert ECOSYSTEM.same_code("a.py", "x = 'a'\n", new) is same


@pytest.mark.parametrize(
    ("poetry", "standard"),
    [("^1.2", ">=1.2,<2"), ("^0.2.3", ">=0.2.3,<0.3"), ("~1.2.3", ">=1.2.3,<1.3"), ("1.*", "==1.*"), ("*", "")],
)
def test_poetry_ranges(poetry, standard):
    assert requirements.poetry_range(poetry) == standard


@given(st.sampled_from("^~"), st.lists(st.integers(0, 30), min_size=1, max_size=3))
def test_a_poetry_range_holds_its_own_version_and_not_the_next_major(operator, numbers):
    version = ".".join(map(str, numbers))
    allowed = SpecifierSet(requirements.poetry_range(operator + version))
    assert version in allowed
    assert str(numbers[0] + 1) not in allowed


@given(st.text("ab-.[]<>=;@ #'\"\n1$(", max_size=20))
def test_no_text_becomes_an_option_or_a_second_line(text):
    for requirement in requirements.parse([text]):
        assert str(requirement)[0].isalnum()
        assert len(str(requirement).splitlines()) == 1


def test_a_setup_script_cannot_fill_the_memory():
    assert len(setup_py.arguments("a = ['x']\n" + "a = a + a\n" * 80 + "setup(b=a)")["b"]) == 1000


DEEP = {
    "branches": "if a: pass\n" + "elif a: b = ['x']\n" * 300,
    "sums": "b = []" + " + ['x']" * 1500 + "\n",
    "calls": "a" + ".strip()" * 300 + "\n",
    "keys": "a = [a]\n" * 2000 + "b = {a: 1}\n",
}


@pytest.mark.parametrize("start", DEEP.values(), ids=DEEP)
def test_y6_a_deeply_nested_setup_script_is_read(start):
    assert setup_py.arguments(start + "setup(name='shelf')") == {"name": "shelf"}


def protected(plan, paths):
    return {path for path in paths if any(re.search(pattern, path) for pattern in plan.protected)}


A_TEST = "def test_a(): pass\n"


def test_w1_the_suite_is_what_a_bare_pytest_would_run(change):
    inside = {"tests/test_far.py": A_TEST, "shelf/bills/tests.py": A_TEST}
    outside = {"tests/slow/test_a.py": A_TEST, "build/test_a.py": A_TEST, "shelf/tests.py": "is_odd = 1\n"}
    made = change(inside | outside | {"tox.ini": "[pytest]\naddopts = --ignore=tests/slow\n"})
    assert made.whole_plan.files == tuple(sorted([*inside, "tests/test_sums.py"]))
    assert made.whole_plan.command == made.plan.command
    assert protected(made.plan, ["shelf/bills/tests.py", "shelf/tests.py"]) == {"shelf/bills/tests.py"}


@pytest.mark.parametrize("others", ["", "*.py"])
def test_w15_what_the_settings_call_a_test_is_protected_and_product_code_is_not(change, others):
    tests = {"src/shop/tests.py": A_TEST, "shelf/check_sums.py": A_TEST, "unit_tests/check_a.py": A_TEST}
    source = {"shelf/check_input.py": "def check(): pass\n", "shelf/inline.py": A_TEST}
    made = change(tests | source | {"tox.ini": f"[pytest]\npython_files = tests.py check_*.py {others}\n"})
    assert protected(made.plan, [*tests, *source, "unit_tests/helper.py"]) == {*tests, "unit_tests/helper.py"}


def test_w16_plug_ins_that_only_the_tests_load_are_protected(change):
    base = {
        "tox.ini": "[pytest]\naddopts = -p support.hooks -p no:cacheprovider\n",
        "conftest.py": "pytest_plugins = [\n 'shelf.fakes',\n 'shelf.public', 'shelf.sums',\n]\n",
        "shelf/__init__.py": "from shelf import public\n",
    }
    modules = dict.fromkeys(["support/hooks.py", "shelf/fakes.py", "shelf/public.py"], "")
    assert protected(change(base | modules).plan, [*modules, *EDIT]) == {"support/hooks.py", "shelf/fakes.py"}


def test_a_manifest_is_left_to_the_solution_only_if_the_fix_edits_it_and_our_command_runs(change):
    files = ["pyproject.toml", "setup.cfg", "tests/pyproject.toml"]
    assert protected(change({"pyproject.toml": PROJECT}).plan, files) == set(files)
    made = change({"pyproject.toml": PROJECT}, EDIT | {"pyproject.toml": PROJECT + 'version = "2"\n'})
    assert protected(made.plan, files) == set(files[1:])
    assert protected(plan_for(ECOSYSTEM, made.subject, Runner("pytest")), files) == set(files)
