"""How much of a project's suite is tried beside the affected tests."""

import pytest

from swestream_tui.experiments.guard import tries


@pytest.mark.parametrize(
    ("files", "likely", "affected", "budget", "expected"),
    [
        (160, 1, 2, 60, ([160, 40, 10], 60)),
        (160, 0.1, 2, 60, ([16, 4, 1], 60)),
        (2, 1, 2, 60, ([2, 1], 60)),
        (160, 1, 100, 60, ([10], 130)),
        (0, 1, 2, 60, ([], 60)),
        (160, 1, 2, 0, ([], 2)),
    ],
)
def test_a_suite_is_cut_by_quarters_and_slow_affected_tests_still_get_a_spread(
    files, likely, affected, budget, expected
):
    assert tries(files, likely, affected, budget) == expected
