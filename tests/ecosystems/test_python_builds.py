"""Projects with old back ends, compiled code and runners of their own, built and run for real."""

from dataclasses import replace

import pytest

from swestream_tui.domain.errors import Trouble
from swestream_tui.domain.listing import derive
from swestream_tui.domain.outcome import Outcome, Pair
from tests.ecosystems.rig import Change
from tests.support.history import History


def made(history, base, change):
    history.commit("Start", base)
    return Change(history, change, "python")


def lists(rig, change):
    """The names of the F2P and of the P2P tests."""
    image = rig.build(change)
    pair = Pair(*(rig.run(image, change, solution) for solution in ("", change.fix)))
    found = derive(change.plan, [pair], None)
    assert found.f2p, pair.after.output
    return tuple([test.rpartition("::")[2] for test in each] for each in (found.f2p, found.p2p))


def manifest(requires, back_end):
    system = f'[build-system]\nrequires = {requires}\nbuild-backend = "{back_end}"\n'
    return system + '[project]\nname = "shelf"\nversion = "1.0"\n'


OLD_TEST = "import shelf\ndef test_old(): pass\n"
NEW_TEST = {
    "tests/test_sides.py": OLD_TEST + "def test_new():\n    from shelf.sides import SIDES\n    assert SIDES == 6\n"
}
PACKAGE = {
    "src/shelf/__init__.py": "from importlib.metadata import version\nVERSION = version('shelf')\n",
    "src/shelf/sides.py": "SIDES = 5\n",
    "tests/test_sides.py": OLD_TEST,
}
FIX = {"src/shelf/sides.py": "SIDES = 6\n"}
OLD_SETUPTOOLS = {"pyproject.toml": manifest(["setuptools~=62.6", "wheel"], "setuptools.build_meta")}
OLD_BACK_ENDS = [
    pytest.param(OLD_SETUPTOOLS, id="setuptools"),
    pytest.param(
        OLD_SETUPTOOLS | {"setup.py": "import setuptools\nsetuptools.setup()\n"},
        id="setup.py",
        marks=pytest.mark.optional,
    ),
    pytest.param(
        {"pyproject.toml": manifest(["flit_core>=3.2,<3.3"], "flit_core.buildapi") + 'description = "A shelf"\n'},
        id="flit",
        marks=pytest.mark.optional,
    ),
]


@pytest.mark.parametrize("files", OLD_BACK_ENDS)
def test_e6_a_back_end_with_no_editable_install(rig, history, files):
    assert lists(rig, made(history, PACKAGE | files, FIX | NEW_TEST)) == (["test_new"], ["test_old"])


SITE = """dict(
    INSTALLED_APPS=["tests"], DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
)"""
RUNTESTS = f"""\
import sys, django
from django.conf import settings
from django.test.utils import get_runner
settings.configure(**{SITE})
django.setup()
sys.exit(get_runner(settings)().run_tests(["tests"]))
"""
FIELD = "from django.db import models\nclass Label(models.TextField):\n    def get_prep_value(self, value): return {}\n"
MODELS = "from django.db import models\nfrom shelf.fields import Label\nclass Box(models.Model):\n    label = Label()\n"
BOXES = """\
from django.test import TestCase
from tests.models import Box
class Boxes(TestCase):
    def test_old(self):
        Box.objects.create(label="A")
        self.assertEqual(Box.objects.get().label, "a")
"""
DJANGO_APP = {
    "requirements.txt": "django>=4.2,<5\n",
    "shelf/__init__.py": "",
    "shelf/fields.py": FIELD.format("value.lower()"),
    "tests/__init__.py": "",
    "tests/models.py": MODELS,
    "tests/test_boxes.py": BOXES,
}
DJANGO_CHANGE = {
    "shelf/fields.py": FIELD.format("value.strip().lower()"),
    "tests/models.py": MODELS + "    note = models.TextField(default='')\n",
    "tests/test_boxes.py": BOXES + BOXES.split("\n", 3)[3].replace("old", "new").replace('"A"', '" A", note="x"'),
}
DJANGO_RUNNERS = [
    pytest.param({"runtests.py": RUNTESTS}, id="script"),
    pytest.param(
        {"tests/settings.py": f"SECRET_KEY = 'x'\nglobals().update({SITE})\n"},
        id="settings",
        marks=pytest.mark.optional,
    ),
]


@pytest.mark.parametrize("files", DJANGO_RUNNERS)
def test_e6_a_django_app_with_no_pytest_settings(rig, history, files):
    assert lists(rig, made(history, DJANGO_APP | files, DJANGO_CHANGE)) == (["test_new"], ["test_old"])


@pytest.mark.optional
def test_where_django_cannot_be_set_up_no_test_loads(rig, history):
    broken = {"tests/models.py": MODELS + "from shelf.fields import Tag\n"}
    change = made(history, DJANGO_APP | {"runtests.py": RUNTESTS}, DJANGO_CHANGE | broken)
    run = rig.run(rig.build(change), change)
    assert run.outcome("tests/test_boxes.py::Boxes::test_old") is Outcome.UNLOADED
    assert "cannot import name 'Tag'" in run.message("tests/test_boxes.py::Boxes::test_old")


def test_a_projects_own_runner_prepares_its_tests_and_p16_too_many_warnings_still_count(rig, history):
    script = "import os, sys, unittest\nos.environ['SIDES'] = '6'\nsys.path.append('support')\nunittest.main('tests')\n"
    cases = "import os, unittest, tool, shelf\nclass Sides(unittest.TestCase):\n    def test_old(self): pass\n"
    base = {
        "runtests.py": script,
        "support/tool.py": "def pytest_sessionfinish(session):\n    session.exitstatus = 6\n",
        "shelf/__init__.py": "SIDES = '5'\n",
        "tests/sides.py": "pytest_plugins = ['tool']\n" + cases.replace(" tool,", ""),
    }
    new = base["tests/sides.py"] + "    def test_new(self): self.assertEqual(shelf.SIDES, os.environ['SIDES'])\n"
    change = made(history, base, {"shelf/__init__.py": "SIDES = '6'\n", "tests/sides.py": new})
    assert lists(rig, change) == (["test_new"], ["test_old"])


MESON = """\
project('shelf', 'c', 'cython')
python = import('python').find_installation(pure: false)
python.install_sources('src/shelf/__init__.py', subdir: 'shelf')
python.extension_module('sides', 'src/shelf/sides.pyx', install: true, subdir: 'shelf')
"""
CYTHONIZE = """\
from Cython.Build import cythonize
from setuptools import setup
setup(name="shelf", packages=["shelf"], package_dir={"": "src"}, ext_modules=cythonize("src/shelf/sides.pyx"))
"""
COMPILED = {
    "undeclared Cython": {"setup.py": CYTHONIZE},
    "Meson": {"pyproject.toml": manifest(["meson-python", "cython"], "mesonpy"), "meson.build": MESON},
}


@pytest.mark.optional
@pytest.mark.parametrize("files", COMPILED.values(), ids=COMPILED)
def test_cython_is_compiled_again_for_a_fix(rig, history, files):
    base = {"src/shelf/__init__.py": "", "src/shelf/sides.pyx": "SIDES = 5\n", "tests/test_sides.py": OLD_TEST}
    change = made(history, base | files, {"src/shelf/sides.pyx": "SIDES = 6\n"} | NEW_TEST)
    assert lists(rig, change) == (["test_new"], ["test_old"])


@pytest.mark.optional
def test_a_solver_can_run_the_projects_tools(rig, history):
    change = made(history, {"shelf/__init__.py": "", "requirements-lint.txt": "isort\ntypes-PyYAML<0\n"}, FIX)
    assert "VERSION 5.13.2" in rig.shell(rig.build(change), "isort --version")


@pytest.mark.optional
def test_no_layer_holds_pips_copy_of_a_bundled_project(rig, tmp_path):
    history = History(tmp_path / "project", "2026-05-01")
    change = made(
        history, {"setup.py": "import setuptools\nsetuptools.setup(name='idna')\n", "idna/__init__.py": ""}, FIX
    )
    image = rig.build(change)
    assert rig.shell(image, "find /opt /usr -path '*_vendor/idna' -o -name 'pip-*.whl'; echo $TZ") == "UTC\n"
    assert len(rig.lineage(image)) == len(change.recipes[0].layers) + 1


INDEX = """\
mkdir -p /tmp/index/idna
echo '<a href="idna-3.6-py3-none-any.whl">idna-3.6-py3-none-any.whl</a>' >/tmp/index/idna/index.html
export UV_DEFAULT_INDEX=file:///tmp/index
"""


def test_p7_an_index_with_no_upload_dates_is_our_trouble(rig, history):
    change = made(history, {"requirements.txt": "idna\n"}, FIX)
    recipe = change.recipes[0]
    *lower, top = recipe.layers
    with pytest.raises(Trouble, match=r"as of the commit.*gives no upload dates"):
        rig.build(change, replace(recipe, layers=(*lower, replace(top, script=INDEX + top.script))))
