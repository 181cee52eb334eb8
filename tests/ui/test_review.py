"""A person's decisions, made with keys and read back from the store."""

import pytest

from swestream_tui.domain import sampling
from swestream_tui.domain.candidate import StageName, State
from swestream_tui.domain.review import Finding
from swestream_tui.store import candidates, decisions
from swestream_tui.store.views import audits, reviews
from swestream_tui.store.views.reviews import Agreement
from tests.support.podman import eventually
from tests.ui import made


def lit(pager):
    return [row for row in pager.text.split("\n") if row.startswith("│ ▌")]


async def test_accept_reject_skip_and_undo(opened, db):
    first, second, third = [await made.add(db, f"spans-{number}") for number in (1, 2, 3)]
    async with opened() as user:
        await user.press("2", "n")
        await user.paste("the hint is harmless")
        await user.press("enter", "a", "space", "x")
        assert [await user.state(name) for name in (first, second, third)] == ["accepted", "held", "rejected"]
        decision = await decisions.standing(db, first)
        assert (decision.note, decision.automatic) == ("the hint is harmless", "held")
        await user.sees("That was the last", "accepted 1 of 2 held")
        await user.press("a", "u")
        assert await user.state(third) is State.HELD and user.app.review.case.candidate.id == third
        await user.press("u")
        assert await user.state(first) is State.HELD and await decisions.standing(db, first) is None
        await user.press("a")
        assert (await decisions.standing(db, first)).note == "the hint is harmless"  # A3


async def test_the_end_of_the_queue_leads_back_to_what_was_skipped(opened, db):
    _, second, _ = [await made.add(db, f"spans-{number}") for number in (1, 2, 3)]
    async with opened() as user:
        await user.press("2", "a", "space", "x")
        await user.sees("space goes to those")
        await user.press("space", "a")
        assert await user.state(second) is State.ACCEPTED


async def test_a_task_that_is_held_meanwhile_joins_the_end(opened, db):
    async with opened() as user:
        await user.press("2")
        await user.sees("Nothing is held for you")
        for name in ("spans-1", "spans-2"):
            await made.add(db, name)
            await user.refreshes()
        assert user.app.review.case.candidate.id == "spans-1"
        await user.sees("1 of 2")


async def test_each_finding_lights_the_lines_that_it_cites(opened, db):
    deep = Finding("strength", False, "no test notices this", part="fix", lines=(307,))
    parts = made.dossier(added=[f"line_{n} = {n}" for n in range(400)], findings=(made.FAIR, made.LEAK, deep))
    await made.add(db, "spans-1", parts=parts)
    async with opened() as user:
        review = user.app.review
        await user.press("2")
        assert ["To mend it" in row for row in lit(review.statement)] == [True]
        assert "To mend it" in lit(review.reader)[0]
        await user.press("j")
        assert ["line_299 = 299" in row for row in lit(review.reader)] == [True] and not lit(review.statement)
        await user.press("right")
        assert review.reader.tab == "fix" and "line_299 = 299" in lit(review.reader)[0]
        await user.press("G")
        assert review.reader.tab == "case" and "assert parse" in lit(review.reader)[0]
        await user.pilot.resize_terminal(80, 24)
        await user.press("g")
        await user.sees("Case  Statement  Fix", "To mend it", "edit the line out")


async def test_sending_back_gives_the_stage_the_note(opened, db):
    name = await made.add(db, "spans-1")
    async with opened(size=(80, 24)) as user:
        await user.press("2", "b", "left", "left", "tab", "end", "ctrl+u")
        await user.paste("add a case for +5m")
        await user.press("enter")
        await user.sees("Sent back spans-1")
    candidate, feedback = await candidates.get(db, name), (await candidates.dossier(db, name)).feedback
    assert (candidate.stage, candidate.state) == (StageName.TESTS, State.WAITING)
    assert (feedback.stage, feedback.message, feedback.author) == (StageName.TESTS, "add a case for +5m", "person")


async def test_an_edited_statement_is_checked_as_it_is_typed_and_again_when_saved(opened, db):
    name = await made.add(db, "spans-1")
    async with opened() as user:
        await user.press("2", "e")
        await user.sees("line 5: the statement holds")
        await user.press("ctrl+k")
        await user.sees("esc keep as a draft")
        await eventually(lambda: "line 5: the statement holds" not in user.screen)
        await user.press("ctrl+s")
        await user.sees("R starts the engine, which checks it")
        statement, candidate = (await candidates.dossier(db, name)).statement, await candidates.get(db, name)
        assert made.ADDED not in statement.text and statement.author == "person"
        assert (candidate.stage, candidate.state) == (StageName.REVIEW, State.WAITING)
        await user.sees("That was the last")  # A5
        await user.press("H", "a")
        await user.is_told("before its checks have run")
        await user.press("u")
    assert (await candidates.dossier(db, name)).statement.text == made.STATEMENT


async def test_a4_a_draft_and_a_note_outlive_escape_and_the_app(opened, db):
    name = await made.add(db, "spans-1")
    async with opened() as user:
        await user.press("2", "n")
        await user.paste("ask about weeks")
        await user.press("enter", "e")
        user.app.focused.insert("Half a thought. ")
        await user.press("escape", "escape")
    assert (await candidates.dossier(db, name)).statement.text == made.STATEMENT
    async with opened() as user:
        await user.press("2")
        await user.sees("note: ask about weeks")
        await user.press("e")
        await user.sees("Half a thought.")
        await user.press("ctrl+r", "escape", "e")
        await user.sees("esc cancel")
        assert "Half a thought." not in user.screen


async def test_a5_the_chosen_tab_stays_from_task_to_task(opened, db):
    for number in (1, 2):
        await made.add(db, f"spans-{number}")
    async with opened() as user:
        await user.press("2", "right", "right", "right", "space")
        await user.sees("2 of 2")
        assert user.app.review.reader.tab == "results"


async def test_a_test_is_dropped_by_a_part_of_its_id(opened, db):
    name = await made.add(db, "spans-1")
    async with opened() as user:
        await user.press("2", "D")
        await user.sees("only F2P test cannot go", "test_0", "test_1")
        await user.press(*"_1", "enter")
        await user.sees("Dropped 1 test of spans-1")
    assert (await candidates.dossier(db, name)).validation.lists.p2p == ("tests/test_spans.py::test_0",)


def test_an_audit_with_nothing_wrong_follows_the_closed_form():
    assert sampling.most_wrong(0, 60) == pytest.approx(1 - 0.05 ** (1 / 60), abs=1e-5)
    assert sampling.summary(0, 60) == "0 wrong in 60 read, so under 5% with 95% confidence"


async def test_an_audit_of_verdicts_counts_agreement(opened, db):
    for number in range(3):
        await made.add(db, f"spans-{number}", State.ACCEPTED)
    await made.add(db, "docs-1", State.REJECTED, stage=StageName.SELECT)
    async with opened() as user:
        await user.press("2", "f", "f", "a")
        await user.is_told("not a validated task")
        await user.press("f", "a", "space", "x")
        await user.sees("1 wrong in 2 read", "; 1 unread")
    async with opened(size=(80, 24)) as user:
        await user.press("2", "f", "f", "f")
        await user.sees("1 of 1")
        await user.press("a")
        await user.sees("1 wrong in 3 read, so under 87% with 95% confidence")
    assert await reviews.agreement(db) == Agreement(agreed=2, compared=3)
    assert await audits.shown(db) == audits.Audit(read=3, wrong=1)
    assert await reviews.queue(db, reviews.Queue.AUDIT) == []
