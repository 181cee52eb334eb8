"""T1 to T7: statements from poor messages."""

import pytest

from swestream_tui.analysis.examples.cutting import SNAPSHOT
from swestream_tui.analysis.examples.failures import Failure, failure_of
from swestream_tui.domain.behaviour import NOT_TOLD
from swestream_tui.domain.change import Passage
from swestream_tui.domain.outcome import Outcome, Pair, TestResult, TestRun
from swestream_tui.domain.recipe import PERSON
from swestream_tui.experiments.examples import Example, TriedTest, tried
from swestream_tui.statements.accidents import BY_ACCIDENT
from swestream_tui.statements.behaviours import find_behaviours
from swestream_tui.statements.compose import with_examples, with_statement
from tests.statements.described import WRONG, Described, failing

FILE = "tests/test_words.py"
HEAD = "import pytest\n\nfrom words import cells, clip\n"
SOURCE = 'def clip(text, size):\n    return text[: size - 1] + "~"\n\n\ndef cells(line):\n    return line.split(";")\n'
FIXED = SOURCE.replace("line.split", '(line or "").rstrip(";").split').replace(
    "return text[", "return text if len(text) <= size else text["
)
FITS = """

@pytest.mark.parametrize("text", ["oak", "elm", "birch"])
def test_fits(text):
    assert clip(text, 5) == text
"""
TRAILING = '\n\ndef test_trailing_separator():\n    assert cells("a;") == ["a"]\n'
MISSING = '\n\ndef test_missing():\n    assert cells(None) == [""]\n'
RECORDED = '\n\ndef test_page(snapshot):\n    assert cells("page;") == snapshot\n'
RAISES = "AttributeError: 'NoneType' object has no attribute 'split'\nat words.py:6"
PROBLEM = """A trailing separator gives an extra cell

When a line ends in a separator, `cells` should not return an empty one."""


@pytest.fixture
def describe(history):
    def describe(tests, message="fix", files=(), base=(), **more):
        f2p = {
            f"{FILE}::{name}": RAISES if name == "test_missing" else WRONG
            for name in ("test_fits[oak]", "test_fits[elm]", "test_trailing_separator", "test_missing", "test_page")
            if name.partition("[")[0] in tests
        }
        changed = {"words.py": FIXED, FILE: HEAD + tests, **dict(files)}
        return Described(history, {"words.py": SOURCE, FILE: HEAD, **dict(base)}, changed, f2p, message, **more)

    return describe


def test_t1_a_message_that_says_nothing_gives_a_statement_from_behaviour(describe):
    found = describe(FITS, fails=lambda body: "birch" not in body and "AssertionError: assert 'oak~' == 'oak'")
    assert found.text.startswith("""`clip("oak", 5)` gives `'oak~'` instead of `"oak"`\n""")
    assert 'from words import clip\n\nclip("oak", 5)  # should be "oak"\n' in found.text
    assert """Currently `clip("oak", 5)` is `'oak~'`.""" in found.text
    assert "elm" not in found.text and "test_" not in found.text and "assert" not in found.text.lower()
    assert (found.failed(), found.task.kept_back, found.task.provenance) == ({}, 1, "augmented")


def test_an_example_that_does_not_fail_before_the_fix_is_never_used(describe):
    found = describe(FITS, fails=lambda body: "")
    assert 'clip("oak"' not in found.text and "def test_example(text):" in found.text
    assert (found.failed(), found.task.kept_back) == ({}, 0)


def test_t2_a_behaviour_that_the_words_omit_is_shown(describe):
    found = describe(TRAILING + MISSING, PROBLEM)
    assert found.text.startswith(PROBLEM)
    assert "cells(None)" in found.text and "'NoneType' object" in found.text and "words.py" not in found.text
    assert (found.failed(), len(found.lists.f2p)) == ({}, 2)


def test_t2_cases_that_stop_at_different_checks_are_different_behaviours(describe):
    [test] = describe(FITS).tests
    lines = ['assert clip("oak", 5) == "oak"', 'assert clip("elm", 3) == "elm"', "assert clip(text, 9).isalpha()"]
    examples = tuple(Example(cut, Failure(line=line)) for cut, line in zip(test.cuts, lines, strict=True))
    found = find_behaviours([TriedTest(test, examples, dict.fromkeys(test.tests, Failure()))], (), lambda text: False)
    assert [(len(group.shown), len(group.others)) for group in found.groups] == [(1, 1), (1, 0)]


def test_t2_a_new_test_that_passes_only_for_want_of_the_feature_leaves_p2p(describe):
    tests = """

def test_missing():
    assert cells(None, strict=False) == [""]


def test_refused():
    with pytest.raises(TypeError):
        cells(0, strict=False)


def test_as_ever():
    assert cells("a;b") == ["a", "b"]
"""
    source = FIXED.replace("cells(line)", "cells(line, strict=True)")
    refused, kept = f"{FILE}::test_refused", f"{FILE}::test_as_ever"
    found = describe(tests, files={"words.py": source}, p2p=(refused, kept))
    assert (found.lists.p2p, found.lists.dropped) == (("old", kept), {refused: BY_ACCIDENT})
    assert found.task.statement.basis == found.task.validation.basis


def test_a_title_names_the_projects_call_and_no_builtin(describe):
    other = {"rows.py": "def rows(text):\n    return [text]\n"}
    found = describe(
        '\n\ndef test_trailing_separator():\n    found = rows("a;")\n    assert len(found) == 1\n', base=other
    )
    assert found.text.startswith("`rows` gives a wrong result\n")


def test_t2_a_persons_statement_is_checked_and_loses_no_test(describe):
    found = describe(TRAILING + MISSING, PROBLEM)
    assert "test_missing" in found.failed(text=PROBLEM, author=PERSON)["fairness"]
    assert not found.failed(text=f"{PROBLEM} A missing line has one empty cell.", author=PERSON)


@pytest.mark.parametrize(
    "repair",
    [
        "Use rstrip in cells()",
        "The cells come from one pass over the line and its separator.",
        "The line now goes through rstrip first, which the manual recommends for a trailing separator.",
        "Remove the trailing separator before splitting the cells. This keeps the rest as it is.",
        "Fix the extra cell by trimming the separator.",
        "The extra cell appears because the separator is never trimmed.",
        "Add a guard for the trailing separator in `cells`.",
        "Descend into the cells when removing a separator.",
        "Only short-circuit when the line has no separator.",
        "Use the new cells.\n\ncan now be written with a separator",
        "For a trailing separator, look at the cells after the `or`.",
    ],
)
def test_t3_the_edit_is_left_out_in_code_and_in_prose(describe, repair):
    found = describe(TRAILING, f"{PROBLEM}\n\n{repair}")
    assert found.text.startswith(f"{PROBLEM}\n\n## To reproduce\n")


def test_t4_a_snapshot_test_leaves_the_list(describe):
    found = describe(TRAILING + RECORDED, PROBLEM)
    assert (found.lists.dropped, found.failed()) == ({f"{FILE}::test_page": f"{NOT_TOLD}: {SNAPSHOT}"}, {})
    assert found.task.statement.basis == found.task.validation.basis


@pytest.mark.parametrize(
    "test", [RECORDED, RECORDED.replace("(snapshot)", "()").replace("snapshot", repr(["cell"] * 500))]
)
def test_t4_a_task_that_rests_on_a_snapshot_is_held(describe, test):
    found = describe(test, f"{PROBLEM} It spoils each page.")
    assert "test_page" in found.failed()["fairness"]
    assert found.lists.f2p == (f"{FILE}::test_page",)


def test_a_persons_statement_keeps_the_tests_that_rules_cannot_show(describe):
    found = describe(TRAILING + RECORDED, PROBLEM)
    theirs = type(found.task.statement)(PROBLEM, "commit", "", PERSON)
    assert len(with_statement(found.material, theirs).validation.lists.f2p) == 2


def test_t5_review_notes_link_lines_and_a_second_interface_are_left_out(describe):
    notes = (
        "* Address the review of `cells`\n\n* The reviewer asked for another separator in the cells.\n\n## Interface"
    )
    changelog = "- `cells` drops a trailing separator.\n\n[1.1.0]: https://example.invalid/cells/v1.0...v1.1\n"
    found = describe(TRAILING, f"{PROBLEM}\n\n{notes}", {"CHANGELOG.md": changelog})
    assert not any(noise in found.text for noise in ("review", "https", "1.1.0", "## Interface"))


def test_t6_padding_does_not_thicken_a_thin_statement(describe):
    found = describe(TRAILING)
    thin = "Trailing separator cells"
    for text in (thin, f"{thin} blorp", f"{thin} blorp zindle quarf plonk vexil drabble snork wibble"):
        assert list(found.failed(text=text, author=PERSON)) == ["sufficiency"]


@pytest.mark.parametrize("message", ["Merge commit from fork", "Make the CI run for `cells` green again"])
def test_t7_a_message_about_the_work_is_not_the_statement(describe, message):
    assert describe(TRAILING, message).text.startswith(
        '`cells("a;")` gives `1` instead of `["a"]`\n\n## To reproduce\n'
    )


def test_t7_a_changelog_entry_that_repeats_the_message_is_said_once(describe):
    found = describe(TRAILING, PROBLEM, {"CHANGELOG.md": "- A trailing separator gave an extra, empty cell.\n"})
    assert found.text.count("extra") == 1


def test_an_issue_that_is_enough_stands_and_one_that_is_not_gains_an_example(describe):
    issue = Passage("issue", PROBLEM.partition("\n\n")[2], PROBLEM.partition("\n")[0])
    found = describe(TRAILING, issue=issue)
    assert (found.text.partition("\n\n## Interface")[0], found.task.provenance, found.failed()) == (
        PROBLEM,
        "original",
        {},
    )


def test_an_issue_that_omits_a_behaviour_gains_only_that_example(describe):
    found = describe(TRAILING + MISSING, issue=Passage("issue", PROBLEM))
    assert found.text.startswith(PROBLEM) and "cells(None)" in found.text and '"a;"' not in found.text
    assert (found.task.provenance, found.task.statement.origin, found.failed()) == ("augmented", "issue, examples", {})


def test_a_writers_text_gains_the_examples_once_and_before_its_interface(describe):
    groups = describe(MISSING).material.behaviours.groups
    text = with_examples(f"{PROBLEM}\n\n## Interface\n\n- `cells`", groups)
    assert text.index("cells(None)") < text.index("## Interface")
    assert with_examples(text, groups) == text


def test_a_cut_that_fails_after_the_fix_gives_way_to_the_whole_test(describe):
    found = describe(TRAILING + '    assert cells("b;") == ["b"]\n')
    [test] = found.tests
    first = test.cuts[0].probe.id
    pair = Pair(failing({first: WRONG}), TestRun((TestResult(first, Outcome.PASSED),)))
    [example] = tried(test, found.sources, pair, failing(dict.fromkeys(test.tests, WRONG))).examples
    assert '"a;"' in example.cut.body and '"b;"' in example.cut.body


def test_a_failure_is_quoted_without_the_place_or_the_source_of_the_fault():
    message = "RangeError: no such day <Day object at 0x7F01>\n  > 42 |   cause()\n    at day (/testbed/a.js:42:3)"
    failure = failure_of(failing({"test": message}), "test", "a.test.js")
    assert (failure.text, failure.error) == ("RangeError: no such day <Day object>", "RangeError")
    message = "TestDay_example2/leap: day_test.go:48: got 28, want 29"
    assert failure_of(failing({"test": message}), "test", "day_test.go").text == "got 28, want 29"


def test_characters_that_do_not_show_are_named(describe):
    text = describe(TRAILING.replace('"a;"', '"\ufeffa\u00a0;"')).text
    assert "U+00A0 (no-break space), U+FEFF (byte order mark)" in text
    assert "U+" not in describe(TRAILING).text
