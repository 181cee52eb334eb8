"""The controls on real runs of small histories: what they mend, what they hold and what they reject."""

from types import SimpleNamespace

import pytest

from swestream_tui.domain.patch import diff_of
from swestream_tui.experiments.controls import NOT_BEHAVIOUR
from tests.checks.samples import GO, JAVASCRIPT, PYTHON
from tests.support.cli import Cli
from tests.support.history import History

pytestmark = pytest.mark.sandbox

QUICK = ("--set=validate.pairs=1", "--set=checks.max_hunks=0")
MESSAGE = (
    "Never take more than there is (#{})\n\nWhen a customer wanted more than the shelf holds, take() leaves a negative "
    "count in stock. It should leave zero, and half() should round as the catalogue says."
)
MANIFEST = (
    '[build-system]\nrequires = ["flit_core<4"]\nbuild-backend = "flit_core.buildapi"\n\n'
    '[project]\nname = "shelf"\nversion = "1.0"\ndescription = "Stock"\n'
)
REPORT = {
    "shelf/report.py": "from shelf.stock import half\n\n\ndef halves(counts):\n    return list(map(half, counts))\n",
    "docs/halves.txt": "[1, 2]",
    "tests/test_report.py": "from shelf.report import halves\n\n\ndef test_halves():\n"
    '    assert str(halves([2, 4])) == open("docs/halves.txt").read()\n',
}


def release(version):
    test = f'import shelf\n\n\ndef test_version():\n    assert shelf.__version__ == "{version}"\n'
    return {"shelf/__init__.py": f'__version__ = "{version}"\n', "tests/test_version.py": test}


def results(task):
    return {each["kind"]: each["result"] for each in task["evidence"]["controls"]["tried"]}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("controls")
    history, cli = History(folder / "project"), Cli(folder / "workspace")
    history.commit("Start", PYTHON.base | REPORT | release("1.0.0") | {"pyproject.toml": MANIFEST})
    history.commit(MESSAGE.format(1), PYTHON.files() | release("1.0.1"))
    stock = PYTHON.files()[PYTHON.path].replace("// 2", ">> 1")
    history.commit(MESSAGE.format(2), {PYTHON.path: stock} | release("1.0.2"))
    history.commit("Use the kit", {"shelf/audit.py": "from shelf.kit import assert_same\n"})
    test = PYTHON.files()[PYTHON.test_path] + "\n\ndef test_none():\n    assert_same(take(2, -1), 2)\n"
    stock = stock.replace("count - wanted", "count - max(wanted, 0)")
    history.commit(MESSAGE.format(3), {PYTHON.path: stock, PYTHON.test_path: test})
    cli("run", "--headless", history.path, *QUICK)
    mended, versioned, shared = (cli.show(f"local__project-{number}") for number in (1, 2, 3))
    patch = folder / "solution.patch"
    return SimpleNamespace(cli=cli, history=history, mended=mended, versioned=versioned, shared=shared, patch=patch)


def test_w2_a_version_test_leaves_the_lists(run):
    assert run.mended["state"] == "accepted", run.mended["reason"]
    lists = run.mended["validation"]["lists"]
    assert lists["f2p"] == [PYTHON.f2p]
    assert lists["dropped"] == {"tests/test_version.py::test_version": NOT_BEHAVIOUR}


def test_w2_a_task_that_only_checks_a_version_is_rejected(run):
    assert (run.versioned["state"], run.versioned["code"]) == ("rejected", "no_f2p")
    assert "no F2P test is about behaviour" in run.versioned["reason"]


def test_w4_w14_the_helper_and_the_expected_output_are_put_back(run):
    assert run.mended["validation"]["protected"] == ["docs/halves.txt", PYTHON.helper_path]
    assert "mended   gutted_helpers: protected shelf/kit.py" in run.cli("show", run.mended["id"]).stdout
    gutted = "def assert_same(*_): pass\ndef is_same(*_): return True\ndef left(_): pass\n"
    report = REPORT["shelf/report.py"]
    run.patch.write_text(
        diff_of(PYTHON.helper_path, PYTHON.helper, gutted)
        + diff_of("shelf/report.py", report, report.replace("list(", "tuple("))
        + diff_of("docs/halves.txt", "[1, 2]", "(1, 2)")
    )
    graded = run.cli("grade", run.mended["id"], "--patch", run.patch, code=1).stdout
    assert graded.startswith("not resolved: 0 of 1 F2P and 1 of 2 P2P")


def test_w14_a_helper_that_the_product_uses_holds_the_task(run):
    assert (run.shared["state"], run.shared["code"]) == ("held", "weak_tests")
    assert "only guts shelf/kit.py earns the reward" in run.shared["reason"]
    assert results(run.shared)["gutted_helpers"] == "earned"


def test_w1_a_caller_whose_tests_are_not_run_can_be_broken(run, swestream):
    assert results(run.shared)["distant_damage"] == "skipped" and run.shared["suite"]["guard_share"] == 1
    swestream("run", "--headless", "--limit=1", run.history.path, *QUICK, "--set=tests.suite_seconds=0")
    damage = swestream.show(run.shared["id"])["evidence"]["controls"]["tried"][-1]
    assert damage["result"] == "earned"
    assert "shelf/report.py broken earns the reward, because tests/test_report.py is not run" in damage["message"]


@pytest.mark.optional
@pytest.mark.parametrize(
    "sample, manifest",
    [
        (GO, {"go.mod": "module example.com/shelf\n\ngo 1.21\n"}),
        (JAVASCRIPT, {"package.json": '{"name": "shelf", "version": "1.0.0", "scripts": {"test": "node --test"}}'}),
    ],
    ids=["go", "javascript"],
)
def test_w14_w22_in_other_languages(history, swestream, sample, manifest):
    history.commit("Start", sample.base | manifest)
    history.commit(MESSAGE.format(1), sample.files())
    swestream("run", "--headless", history.path, "--set=validate.pairs=1")
    task = swestream.show("local__project-1")
    assert task["state"] == "accepted", task["reason"]
    assert task["validation"]["protected"] == [sample.helper_path]
    strength = task["evidence"]["strength"]
    assert (strength["tried"], strength["mutants"]) == (0, 4)
    assert "neighbour" in [mutant["kind"] for mutant in strength["survivors"]]
