"""What the rules make of tox, Django, conda, compiled extensions and suites of data files. Nothing is built."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swestream_tui.domain.change import Role
from swestream_tui.domain.listing import is_own
from swestream_tui.ecosystems.python import ECOSYSTEM, tox
from swestream_tui.ecosystems.roles import role_of
from swestream_tui.sandbox.layers import containerfile
from tests.ecosystems import test_python_rules
from tests.ecosystems.test_python_rules import EDIT, PROJECT, listed, protected

change = test_python_rules.change


def surroundings(made):
    return json.loads(made.plan.helpers["run.json"])["surroundings"]


TOX = """\
[tox]
envlist = lint, py{39,310}-web{3,4,main}-{sqlite,postgres}, py311-web5
[shared]
deps =
    alpha
    web3: only-old
[testenv]
deps =
    {[shared]deps}
    web3: web>=3,<4
    web{4,5}: web>=4
    webmain: https://web.invalid/main.zip
    postgres: driver
    !pypy-sqlite: beta
    py311: gamma
setenv =
    PYTHONPATH = {toxinidir}/tests:{toxinidir}/missing
    DATA = {toxinidir}{/}tests
    sqlite: ENGINE = {env:ENGINE:lite}
    TEMPORARY = {envtmpdir}
changedir = {toxinidir}/tests
commands =
    pip install -e .[fast]
    pytest {posargs}
[testenv:lint]
deps = delta
"""


@pytest.mark.parametrize("place", ["tox.ini", "pyproject.toml"])
def test_tox_gives_the_newest_ordinary_environment_of_the_interpreter(change, place):
    manifest = PROJECT + 'requires-python = "==3.10.*"\n[project.optional-dependencies]\nfast = ["speed"]\n'
    files = {"pyproject.toml": manifest, "tox.ini": TOX}
    if place == "pyproject.toml":
        files = {place: f'{manifest}[tool.tox]\nlegacy_tox_ini = """\n{TOX}"""\n'}
    assert listed(change(files).recipes[0]) == ["alpha", "beta", "pytest", "speed", "web>=4"]


def test_tox_gives_the_tests_their_variables_path_and_folder(change):
    made = change({"tox.ini": TOX.replace(", py311-web5", "")})
    found = surroundings(made)
    assert made.plan.command.split("\n")[1:-1] == ["export DATA=/testbed/tests", "export ENGINE=${ENGINE-lite}"]
    assert (found["path"], found["folder"]) == (["tests"], "tests")


def test_tox_in_toml(change):
    made = change({"tox.toml": '[env_run_base]\ndeps = ["alpha"]\nset_env = {MODE = "fast", X = {replace = "env"}}\n'})
    assert (listed(made.recipes[0]), surroundings(made)["variables"]) == (["alpha", "pytest"], {"MODE": "fast"})


@pytest.mark.parametrize("more", ["", "  beta\ncommands = poetry install\n"])
def test_where_tox_leaves_the_installing_to_poetry_the_development_packages_count(change, more):
    manifest = '[tool.poetry]\nname = "shelf"\n[tool.poetry.dev-dependencies]\nalpha = "*"\n'
    made = change({"pyproject.toml": manifest, "tox.ini": "[testenv]\ndeps =\n  poetry\n" + more})
    assert "alpha" in listed(made.recipes[0])


def test_tox_references_that_go_in_a_circle_end(change):
    made = change({"tox.ini": "[testenv]\ndeps =\n  alpha\n  {[testenv]deps}\n  {[testenv]deps}\n"})
    assert listed(made.recipes[0]) == ["alpha", "pytest"]


@given(st.lists(st.sampled_from(["{a,b,c}", "{1-999}", "{", "}", ",", "-", "py", "\n"]), max_size=30))
def test_no_list_of_tox_environments_fills_the_memory(parts):
    assert len(tox.expand("".join(parts))) <= 1000


DJANGO_TEST = {"tests/__init__.py": "", "tests/test_sums.py": "from django.test import TestCase\n"}
APPS = "INSTALLED_APPS = []\n"
SETTINGS = {
    "named by tox": (
        {"tox.ini": "[testenv]\ncommands = django-admin test --settings=tests.quick\n", "tests/quick.py": ""},
        "tests.quick",
        [],
    ),
    "named by CI, for SQLite": (
        {
            ".github/workflows/ci.yml": "DJANGO_SETTINGS_MODULE: tests.big\nDJANGO_SETTINGS_MODULE: 'tests.small'\n",
            "tests/big.py": "",
            "tests/small.py": "ENGINE = 'sqlite3'\n",
        },
        "tests.small",
        [],
    ),
    "among the tests": ({"tests/settings.py": APPS, "shelf/settings.py": APPS}, "tests.settings", []),
    "of a site for tests": (
        {"testproject/app/__init__.py": "", "testproject/app/settings.py": APPS},
        "app.settings",
        ["testproject"],
    ),
    "of manage.py": (
        {"web/manage.py": "os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'home.base')\n", "web/home/base.py": ""},
        "home.base",
        ["web"],
    ),
}


@pytest.mark.parametrize(("files", "module", "path"), SETTINGS.values(), ids=SETTINGS)
def test_djangos_settings_are_found(change, files, module, path):
    made = change(DJANGO_TEST | files)
    found = surroundings(made)
    assert (found["django"], found["variables"], found["path"]) == (True, {"DJANGO_SETTINGS_MODULE": module}, path)
    assert "django" in listed(made.recipes[0])


def test_pytest_django_is_only_told_the_settings(change):
    found = surroundings(change(DJANGO_TEST | {"tests/settings.py": APPS, "requirements.txt": "pytest-django\n"}))
    assert (found["django"], found["variables"]) == (False, {"DJANGO_SETTINGS_MODULE": "tests.settings"})


@pytest.mark.parametrize("file", ["tests/conftest.py", "tests/__init__.py"])
def test_tests_that_configure_django_themselves_are_left_alone(change, file):
    own = {"tests/settings.py": APPS, file: "from django.conf import settings\nsettings.configure()\n"}
    found = surroundings(change(DJANGO_TEST | own))
    assert (found["django"], found["variables"]) == (False, {})


def test_a_runner_and_the_site_for_tests_belong_to_the_tests(change):
    files = {"runtests.py": "from django.test.utils import get_runner\n", "testapp/settings.py": APPS}
    assert set(map(role_of, files)) == {Role.TEST}
    assert protected(change(DJANGO_TEST | files).plan, [*files, "testapp/models.py", *EDIT]) == {
        *files,
        "testapp/models.py",
    }


def test_without_pytest_the_suite_has_unittests_freely_named_modules(change):
    case = "class Sums(BaseTestCase):\n    def test_a(self): pass\n"
    files = {
        "tests/bills.py": case,
        "tests/data/input.py": case,
        "tests/base.py": "class BaseTestCase(TestCase): pass\n",
    }
    assert ECOSYSTEM.suite(change(files).subject) == ["tests/bills.py", "tests/test_sums.py"]
    assert ECOSYSTEM.suite(change(files | {"conftest.py": ""}).subject) == ["tests/test_sums.py"]


def test_a_data_file_selects_its_runner_and_its_case_is_the_changes_own(change):
    base = {
        "tests/test_cases.py": "@pytest.mark.parametrize('name', names_in('cases'))\ndef test_case(name): pass\n",
        "tests/test_loan.py": "@pytest.mark.parametrize('a', [1])\ndef test_a(a): read('cases/other.py')\n",
        "tests/test_one.py": "import decimal\nread('cases', 'other')\n",
        "tests/deeper/test_more.py": "@pytest.mark.parametrize('name', names_in('cases'))\ndef test_a(name): pass\n",
    }
    plan = change(base, EDIT | {"tests/data/cases/d/decimal.py": "1\n"}).plan
    assert plan.files == ("tests/test_cases.py", "tests/test_sums.py")
    cases = ["decimal", "d/decimal.py", "decimal-fast", "decimals", "big_decimal"]
    assert [case for case in cases if is_own(plan, f"tests/test_cases.py::test_case[{case}]")] == cases[:3]
    assert not is_own(plan, "tests/test_sums.py::test_a[decimal]")


ENVIRONMENT = """\
name: shelf
channels:
  - conda-forge
dependencies:
  - python=3.9
  - conda-forge::matplotlib-base=3.8  # for plots
  - pyyaml >=5,<7
  - hdf5
  - never-named
  - black
  - pip:
      - alpha==1.0
"""


def test_an_environment_file_stands_in_for_missing_dependencies(change):
    code = {"shelf/plots.py": "import yaml, hdf5\nimport matplotlib.pyplot\nfrom alpha import a\n"}
    lean, _, unpinned, _ = change({"environment.yml": ENVIRONMENT} | code).recipes
    assert listed(lean, "optional.txt") == ["alpha==1.0", "matplotlib==3.8.*", "pyyaml<7,>=5"]
    assert listed(unpinned, "optional.txt") == ["alpha", "matplotlib", "pyyaml"]
    assert lean.toolchain[0] == "python=3.8"


def test_of_the_cis_environments_only_what_the_change_names_is_installed(change):
    old = "import yaml\n" + "\n" * 9
    base = {
        "pyproject.toml": PROJECT + 'dependencies = ["beta"]\n',
        "ci/all.yml": ENVIRONMENT,
        "tests/test_sums.py": old,
    }
    lean, broad, *_ = change(
        base, EDIT | {"tests/test_sums.py": old + "@requires_matplotlib\ndef test_a(): 1\n"}
    ).recipes
    assert (listed(lean, "optional.txt"), listed(broad, "optional.txt")) == (["matplotlib"], ["matplotlib", "pyyaml"])


def test_the_lean_recipe_has_the_declared_packages_without_which_tests_would_skip(change):
    extras = '[project.optional-dependencies]\ntest = ["pytest"]\nformats = ["PyYAML", "lxml", "torch"]\n'
    manifest = PROJECT + extras + '[dependency-groups]\ndev = ["trio", "reno"]\n'
    tests = {
        "tests/test_loops.py": "try:\n    import trio, lxml\nexcept ImportError:\n    trio = None\n",
        "tests/test_formats.py": "".join(f'pytest.importorskip("{name}")\n' for name in ("yaml", "torch", "other")),
    }
    lean, *_ = change({"pyproject.toml": manifest} | tests).recipes
    assert listed(lean, "optional.txt") == ["pyyaml", "trio"]


def test_huge_packages_and_addresses_of_other_extras_need_an_import(change):
    extras = '[project.optional-dependencies]\nall = ["torch", "jax", "a @ https://a.invalid/a.zip", "ipython", "b"]\n'
    made = change({"pyproject.toml": PROJECT + extras}, {"shelf/sums.py": "import jax\nfrom IPython import embed\n"})
    assert listed(made.recipes[1]) == ["b", "ipython", "jax", "pytest"]


def test_a_solver_gets_the_projects_tools_that_work_offline(change):
    files = {
        "pyproject.toml": PROJECT + '[dependency-groups]\nlint = ["black>=22.6,<23", "mypy==1.2", "tox"]\n',
        ".pre-commit-config.yaml": "repos:\n- hooks:\n  - id: ruff-format\n  - id: check-yaml\n",
    }
    assert listed(change(files).recipes[0], "tools.txt") == ["black<23", "mypy", "ruff"]


def test_what_extensions_are_compiled_with_is_of_the_commits_day(change):
    script = (
        "from numpy.distutils.core import setup\nsetup(name='shelf', install_requires=['scipy>={}'.format(OLDEST)])\n"
    )
    recipe = change({"setup.py": script, "shelf/fast.pyx": ""}).recipes[0]
    assert (listed(recipe), listed(recipe, "build.txt")) == (["cython", "numpy", "pytest", "scipy"], ["setuptools<60"])
    assert "\ninstall_compiled_project --" in recipe.install.script


def test_a_build_is_not_held_to_the_oldest_numpy(change):
    build = '[build-system]\nrequires = ["meson-python", "oldest-supported-numpy", "scipy==1.0", "cython==3.0.1"]\n'
    recipe = change({"pyproject.toml": build + PROJECT}).recipes[0]
    assert listed(recipe) == ["cython==3.0.1", "numpy", "pytest", "scipy"]
    assert listed(recipe, "build.txt") == ["meson-python", "ninja"]


def test_the_containerfile_of_a_bundled_project_leaves_the_lower_layers_behind(change):
    plain, bundled = (change({"pyproject.toml": f'[project]\nname = "{name}"\n'}) for name in ("shelf", "idna"))
    assert "FROM scratch" not in containerfile(plain.recipes[0])
    first, second = containerfile(bundled.recipes[0]).split("\nFROM scratch\nCOPY --from=0 / /\n")
    assert "# no-pip" in first
    assert second.startswith("ENV PATH=")
