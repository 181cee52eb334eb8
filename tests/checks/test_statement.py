"""The statement made by rule, and L4: what no statement may hold."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swestream_tui.domain.change import Passage
from swestream_tui.domain.text import plain
from swestream_tui.statements.cleaning import cleaned
from tests.checks.studied import Studied
from tests.support.history import History

OLD = "def mean(values):\n    return sum(values) / len(values)\n"
LINE = "if not values or all(value is None for value in values):"
NEW = f"def _no_values():\n    return 0\n\n\ndef mean(values):\n    {LINE}\n        return _no_values()\n{OLD[18:]}"
PROBLEM = "Calling `mean([])` raises ZeroDivisionError, which ends the whole report. An empty list should give 0."
MESSAGE = """fix(stats): the mean of nothing (#42)

Empty groups are common in sparse data (issue7). Added a regression test for it. AI helped here.

Fixes #7
Signed-off-by: A Contributor <a@example.invalid>
"""
CHANGELOG = "Version 1.1\n-----------\n\n- :func:`~stats.mean` returns ``0`` for an empty list. :issue:`7` :pr:`42`\n"


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    files = {
        "stats.py": NEW,
        "tests/test_empty_mean.py": "def test_mean_of_empty():\n    assert mean([]) == 0\n",
        "CHANGES.rst": CHANGELOG,
    }
    history = History(tmp_path_factory.mktemp("studied") / "project")
    return Studied(history, {"stats.py": OLD}, files, MESSAGE, ("tests/test_empty_mean.py::test_mean_of_empty",))


@pytest.fixture(
    params=[
        "It was mended in {commit}.",
        "The mend is at https://example.invalid/stats/commit/{commit:.8} now.",
        "A mend awaits in https://example.invalid/stats/pull/42/files now.",
        f"Writing `{LINE}` would do.",
        f"Try this:\n\n```python\n{LINE.replace(' or ', '  or  ')}\n    return 0\n```",
        f"Try this:\n\n    {LINE}\n        return 0",
        "A helper `_no_values` would be neat.",
        "Then test_mean_of_empty passes.",
        "Run test_empty_mean.py to see it.",
    ]
)
def leak(request, studied):
    return request.param.format(commit=studied.candidate.merge_commit)


def test_a_leak_is_found_in_written_text(studied, leak):
    text = f"{PROBLEM}\n\n{leak}"
    [finding] = studied.failed(text).values()
    assert (finding.check, finding.stage) == ("statement_leak", "describe")
    assert min(finding.lines) >= 3


def test_a_leak_is_removed_from_original_text(studied, leak):
    assert studied.composed(Passage("issue", f"{PROBLEM}\n\n{leak}", "Crash")) == (f"Crash\n\n{PROBLEM}", "issue")


def test_old_code_and_the_tests_own_example_are_no_leak(studied):
    assert not studied.failed(f"{PROBLEM}\n\n    return sum(values) / len(values)\n    assert mean([]) == 0")


def test_without_an_issue_the_commit_and_the_changelog_are_cleaned(studied):
    text, origin = studied.composed(Passage("issue", PROBLEM, original=False))
    assert origin == "commit, changelog"
    assert text.split("\n\n") == [
        "The mean of nothing",
        "Empty groups are common in sparse data.",
        "`stats.mean` returns `0` for an empty list.",
    ]


def test_a_thin_issue_is_joined_by_the_pull_request_without_its_template(studied):
    body = f"<!-- Describe it -->\r\n## What\r\n\r\n{PROBLEM}\r\n\r\n## Checklist\r\n\r\n- [x] I added tests\r\n"
    text, origin = studied.composed(Passage("issue", "", "mean is broken"), Passage("pull_request", body, "Closes #7"))
    assert origin.startswith("issue, pull_request")
    assert text.startswith(f"mean is broken\n\n## What\n\n{PROBLEM}\n\n")
    assert "Checklist" not in text and "#7" not in text


def test_an_order_to_edit_code_goes_once_the_problem_is_told(studied):
    account = f"{PROBLEM} Sparse data has many such groups, so that reports fail often."
    body = f"{account}\n\nCheck the length before dividing. Other lists are unchanged."
    text, _ = studied.composed(Passage("pull_request", body, "The mean of nothing is zero"))
    assert text.startswith(f"The mean of nothing is zero\n\n{account}\n\nOther lists are unchanged.")


def test_examples_stay_whole_and_asides_go(studied):
    parts = [
        "Let `mean` read `![a](b)` and `f (#1)` as empty",
        "    mean(rows or [0])",
        "can now be",
        "    mean(rows)",
    ]
    asides = ["* Please the reviewers", "Two small things:", "- Add a test.\r\n- Update the changelog."]
    text, _ = studied.composed(Passage("commit", "\r\n\r\n".join([*parts, *asides])))
    assert text.split("\n\n")[:5] == [*parts, "The mean of nothing"]


@pytest.mark.parametrize(
    "text",
    [
        "Fix mean",
        "Fix the bug and update the code to handle the case correctly, as it should.",
        "The quick brown fox jumped over seven lazy dogs near our quiet river yesterday.",
        f"Fix mean\n\n## Interface\n\n{PROBLEM}",
        "Add a mean of empty values\n\nRework the sparse groups\n\nInvert the check for missing reports",
        f"Refactor the statistics\n\n{PROBLEM}",
    ],
)
def test_a_statement_that_says_nothing_of_the_change_is_thin(studied, text):
    assert list(studied.failed(text)) == ["sufficiency"]


PIECES = ["SECRET", "```", "\n", "\n\n", "    ", "- ", ". A", "#1", "<!--", "-->", "\x1b[31m", "`", "Fixes ", "é", "# "]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.booleans())
def test_cleaning_leaves_no_leak_and_no_control_character(text, by_author):
    result = cleaned(text, lambda part: "SECRET" in part, by_author)
    assert "SECRET" not in result
    assert plain(result) == result
