"""Which test files from a model are refused, and how one joins the change."""

import pytest

from swestream_tui.agents import written_tests
from swestream_tui.domain.patch import files_of

BASE = {
    "tally/mean.py": "def _old():\n    pass\n",
    "mean.go": "package tally\n\nfunc old() {}\n",
    "tests/test_mean.py": "def test_old():\n    pass\n",
}
FIX = {
    "tally/mean.py": BASE["tally/mean.py"] + "\n\ndef _fresh():\n    _old()\n\n\ndef median():\n    pass\n",
    "mean.go": BASE["mean.go"] + "\nfunc (t *Tally) clamp() { old() }\n\nfunc Median() {}\n",
}
NEW = "tests/test_new.py"
UNFIT = [
    ("tests/test_mean.py", "", "one of the repository's files"),
    ("tally/extra.py", "", "not named or placed as a test"),
    ("tests/cases.json", "", "not named or placed as a test"),
    (NEW, "assert 'if' in inspect.getsource(mean)", "source text"),
    (NEW, "text = Path(mean.__file__).read_text()", "source text"),
    (NEW, "text = (ROOT / 'tally' / 'mean.py').read_text()", "source text"),
    (NEW, "subprocess.run(['git', 'diff'])", "source text"),
    ("new_test.go", 'text, _ := os.ReadFile("mean.go")', "source text"),
    (NEW, "from tally.mean import _fresh", "uses _fresh"),
    ("new_test.go", "tally.clamp()", "uses clamp"),
]
FIT = [
    (NEW, "from tally.mean import _old, median\n# Covers tally/mean.py\nDATA = Path(__file__).parent"),
    ("new_test.go", "old()\nMedian()"),
]


@pytest.fixture
async def step(history, step_for):
    history.commit("Start", BASE)
    history.commit("Fix", FIX)
    return (await step_for())[0].made


async def test_unfit_files_are_refused_and_fit_ones_are_not(step):
    subject = step.bench.in_repo(step.dossier.change)
    for path, text, cause in UNFIT:
        with pytest.raises(written_tests.Unfit, match=cause):
            written_tests.refuse_unfit(subject, path, text)
    for path, text in FIT:
        assert written_tests.refuse_unfit(subject, path, text) is None


@pytest.mark.parametrize("path", ["/etc/test_x.py", "tests/../../test_x.py", ".git/test_x.py", "tests/a\nb.py"])
async def test_a_path_outside_the_repository_is_refused(path):
    with pytest.raises(written_tests.Unfit, match="not a path inside"):
        await written_tests.fetch(None, written_tests.relative(path))


async def test_the_rules_plan_for_a_written_file_as_for_the_changes_own(step, history):
    path, text = "tests/test_a, é.py", "def test_one():\r\n    pass\r\n\r\n\r\ndef test_two():\r\n    pass"
    bench, merge = step.bench, step.candidate.merge_commit
    subject, patch = written_tests.add(bench.mirror, merge, bench.in_repo(step.dossier.change), path, text)
    assert bench.ecosystem.plan(subject).touched == (f"{path}::test_one", f"{path}::test_two")
    assert [file.path for file in files_of(patch)] == [path]
    history.git("apply", stdin=patch)
    assert (history.path / path).read_bytes() == text.encode()
