import pytest

from swestream_tui.domain.outcome import Outcome, TestResult, TestRun
from swestream_tui.domain.recipe import TestPlan
from swestream_tui.experiments.diagnosis import environment_fault, skipped_for_a_file


@pytest.mark.parametrize(
    "message, hopeless",
    [
        ("translations are not compiled", True),
        ("Generate the catalogues with tools/catalogues.sh", True),
        ("the file data/words.bin is missing", True),
        ("could not import 'yaml': No module named 'yaml'", False),
        ("the C extension is not compiled", False),
        ("needs Python 3.12", False),
    ],
)
def test_a6_a_skip_is_quoted_and_only_a_missing_file_ends_the_search_for_a_recipe(message, hopeless):
    plan = TestPlan("", {}, touched=("t.py::test_new",))
    after = TestRun((TestResult("t.py::test_new", Outcome.SKIPPED, message), TestResult("t.py::old", Outcome.PASSED)))
    assert environment_fault(plan, after).endswith(message)
    assert skipped_for_a_file(plan, after) is hopeless
