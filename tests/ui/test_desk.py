"""The review desk: its evidence, its ways to mend a task, and deciding on many at once."""

from dataclasses import replace

import pytest

from swestream_tui.checks import statement_findings
from swestream_tui.checks.coverage import untold
from swestream_tui.domain import events, excerpts
from swestream_tui.domain.behaviour import Behaviour
from swestream_tui.domain.candidate import StageName, State
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.evidence import (
    Control,
    ControlKind,
    ControlResult,
    Controls,
    Evidence,
    Mutant,
    MutantKind,
    NeededHunk,
    Strength,
)
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.recipe import PERSON
from swestream_tui.domain.review import Finding, Review
from swestream_tui.domain.verdict import Advance
from swestream_tui.store import candidates, decisions, records
from tests.ui import made

TOLD, UNTOLD = "tests/test_spans.py::test_negative", "tests/test_spans.py::test_whole_weeks"
EXAMPLE = 'assert parse("-2h") == -7200'


def new_file(path, text):
    rows = text.split("\n")
    header = f"diff --git a/{path} b/{path}\n--- /dev/null\n+++ b/{path}\n@@ -0,0 +1,{len(rows)} @@\n"
    return header + "".join(f"+{row}\n" for row in rows)


def unfair():
    """A task with two behaviours, of which the statement tells one."""
    parts = made.dossier()
    validation = replace(parts.validation, lists=replace(parts.validation.lists, f2p=(TOLD, UNTOLD)))
    behaviours = (Behaviour((TOLD,), EXAMPLE, kept_back=2), Behaviour((UNTOLD,), words=("week", "whol")))
    text = f"Signs are lost\n\n```python\n{EXAMPLE}\n```\n\n## Interface\n\n- `parse(text)`"
    tests = new_file("tests/test_spans.py", 'def test_whole_weeks():\n    assert parse("1w") == 604800\n\n\nx = 1')
    mutant = Mutant(MutantKind.OPERATOR, "spans.py", 11, "seconds < 0", "seconds <= 0")
    control = Control(ControlKind.NO_SOLUTION, ControlResult.REFUSED, "no F2P test passes without a solution")
    strength = Strength("", 1, 0, (), 2, (mutant,), (NeededHunk(5, (TOLD,)),))
    return replace(
        parts,
        change=replace(parts.change, test_patch=tests),
        validation=validation,
        statement=replace(parts.statement, text=text, basis=validation.basis, behaviours=behaviours),
        review=Review((Finding("fairness", False, "it does not tell of that", tests=(UNTOLD,)),)),
        evidence=Evidence(strength=strength, controls=Controls("", (control,))),
    )


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_the_doubt_opens_with_its_evidence_and_the_rest_follows(opened, db, size):
    await made.add(db, "spans-1", parts=unfair(), code=Reason.UNFAIR)
    async with opened(size=size) as user:
        await user.press("2")
        await user.sees("does not tell of that", "i  add its code", "D  drop the test", made.FAILURE, "604800")
        await user.press("j")
        await user.sees("shown by its example", TOLD, "2 cases kept back", EXAMPLE, "it needs, of the fix")
        await user.press("J")
        await user.sees(made.ADDED)
        await user.press("j", "j", "j")
        await user.sees("refused no F2P test passes")
        await user.press("j")
        await user.sees("1 of 2 wrong solutions passed", "- seconds < 0", "+ seconds <= 0")


async def test_two_keys_add_an_example_that_settles_the_doubt_and_one_drops_the_test(opened, db):
    first, second = [await made.add(db, f"spans-{number}", parts=unfair()) for number in (1, 2)]
    assert [each.tests for each in statement_findings(await records.task(db, first)) if not each.passed] == [(UNTOLD,)]
    async with opened() as user:
        await user.press("2", "i")
        await user.sees("This should work (whole weeks)", "Evidence", made.FAILURE, "the checks find nothing wrong")
        await user.press("ctrl+s", "D")
        task = await records.task(db, first)
        assert 'assert parse("1w") == 604800\n```\n\n## Interface' in task.statement.text
        assert (await records.task(db, second)).validation.lists.f2p == (TOLD,)
        await user.press("u")
        assert (await records.task(db, second)).validation.lists.f2p == (TOLD, UNTOLD)


async def test_a_person_who_spells_out_a_case_of_a_table_has_told_it(db):
    case = "spans.spec.ts::parse > parse('three weeks') should be 'fortnight and week'"
    parts = unfair()
    validation = replace(parts.validation, lists=replace(parts.validation.lists, f2p=(case,)))
    statement = replace(parts.statement, author=PERSON, behaviours=(Behaviour((case,), words=("name", "args")),))
    task = await records.task(db, await made.add(db, "spans-1", parts=replace(parts, validation=validation)))
    told = replace(statement, text='`parse("three weeks")` should give "fortnight and week".')
    assert [len(list(untold(replace(task, statement=each)))) for each in (statement, told)] == [1, 0]


async def test_no_key_passes_off_a_snapshot_test_as_told(opened, db):
    parts = unfair()
    told, other = parts.statement.behaviours
    statement = replace(parts.statement, behaviours=(told, replace(other, obstacle="it compares with a snapshot")))
    review = Review((replace(parts.review.failed[0], stage=StageName.TESTS),))
    await made.add(db, "spans-1", parts=replace(parts, statement=statement, review=review))
    async with opened() as user:
        await user.press("2")
        assert [key for key, _ in user.app.review.point().offers] == ["D", "x", "e", "a"]
        await user.press("i")
        await user.sees("This should work:", "✗ the statement does not tell")


async def test_an_edit_that_was_checked_is_undone_by_checking_the_old_task_again(db):
    name = await made.add(db, "spans-1", parts=unfair())
    [dropped] = await decisions.drop_tests(db, name, [UNTOLD])
    edited = await decisions.edit_statement(db, name, "Other words")
    async with db.transaction() as tx:
        record = await records.get(tx, name)
        await records.apply(tx, record, events.Finished(Advance(replace(record.dossier, review=Review(())))))
    with pytest.raises(InputError, match="moved on"):
        await decisions.undo(db, dropped)
    for decision in (edited, dropped):
        await decisions.undo(db, decision)
    record, original = await records.get(db, name), unfair()
    assert (record.candidate.state, record.dossier.review, record.dossier.dropped_tests) == (State.WAITING, None, ())
    assert (record.dossier.statement, record.dossier.validation.lists) == (
        original.statement,
        original.validation.lists,
    )
    with pytest.raises(InputError, match="last test"):
        await decisions.drop_tests(db, name, [TOLD, UNTOLD])
    assert await records.get(db, name) == record


async def test_one_key_decides_a_group_and_one_undoes_it(opened, db):
    fatal = made.dossier(findings=(replace(made.LEAK, fatal=True),))
    leaks = [await made.add(db, "spans-1"), await made.add(db, "spans-2", parts=fatal)]
    other = await made.add(db, "clocks-1", repo="made/clocks", code=Reason.UNFAIR)
    leaks.append(await made.add(db, "clocks-2", repo="made/clocks"))
    async with opened() as user:
        await user.press("2", "asterisk")
        await user.sees("leak  3", "unfair  1", "3 marked")
        await user.press("t", *"odd", "enter", "a")
        await user.is_told("spans-2 cannot be accepted")
        assert [await user.state(name) for name in (*leaks, other)] == ["accepted", "held", "accepted", "held"]
        assert user.app.review.marked() == ["spans-2"] and (await candidates.dossier(db, "clocks-2")).tags == ("odd",)
        await user.press("u", "u", "escape", "o")
        assert [await user.state(name) for name in leaks] == ["held"] * 3
        assert (await candidates.dossier(db, "clocks-2")).tags == ()
        await user.sees("made/clocks  2", "made/spans  2")
        await user.pilot.resize_terminal(80, 24)
        await user.press("l", "g", "m", "m", "x")
        assert [await user.state(name) for name in (other, "clocks-2", "spans-1")] == ["rejected", "rejected", "held"]


@pytest.mark.parametrize(
    "test, code",
    [
        ("t.py::Spans::test_sign[-5m]", "def test_sign(self):\n    a()\n\n    b()"),
        ("spans::TestSign/minus", "func TestSign(t *testing.T) {\n\ta()\n}"),
        ("t.js::parse > keeps the sign", "it('keeps the sign', () => {\n  a()\n})"),
        ("t.js::parse keeps the sign", "it('keeps the sign', () => {\n  a()\n})"),
        ("a.SpansTest#keepsSign", "void keepsSign()\n{\n  a();\n}"),
        ("spans::Spans.KeepsSign", "TEST(Spans, KeepsSign) {\n  a();\n}"),
    ],
)
def test_a_tests_code_is_found_by_its_name(test, code):
    hunks = list(excerpts.hunks_of(new_file("t", f"other(1)\n\n{code}\n\nlater(2)")))
    assert excerpts.code_of(test, hunks).code == code
    assert excerpts.code_of("t.py::test_absent", hunks) is None


def test_the_rows_of_a_table_are_no_example():
    patch = new_file("a.spec.ts", 'check("join", [\n  ["a", "b"],\n]);\nit("splits", () => {\n  split("a");\n});')
    assert [excerpts.body_of(f"a.spec.ts::{name}", patch) for name in ("join", "splits")] == ["", 'split("a");']
