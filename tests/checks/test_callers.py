from swestream_tui.analysis.references import References
from swestream_tui.experiments.callers import guards_of_callers
from tests.checks.studied import Studied

PROJECT = {
    "shelf/count.py": "def count():\n    return 1\n",
    "shelf/report.py": "from shelf.count import count\n\ndef report():\n    return str(count())\n",
    "shelf/totals.py": "from shelf.count import count\n\ndef total():\n    return count() + 1\n",
    "shelf/labels.py": "def label():\n    return 'a'\n",
    "tests/test_report.py": "from shelf.report import report\n",
    "tests/test_totals.py": "from shelf.totals import total\n",
    "tests/test_labels.py": "from shelf.labels import label\n",
}
FIX = {"shelf/count.py": "def count():\n    return 2\n", "tests/test_count.py": "from shelf.count import count\n"}


def test_w1_a_cut_suite_gains_a_test_file_for_each_unguarded_caller(history):
    change = Studied(history, PROJECT, FIX).study
    suite = {path for path in PROJECT | FIX if path.startswith("tests/")}
    running = ["tests/test_count.py", "tests/test_totals.py"]
    assert guards_of_callers(change, References(change, ()), suite, running) == ["tests/test_report.py"]
