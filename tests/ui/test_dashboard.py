"""The list, and the commands that act on it, against the real store."""

import json

import pytest

from swestream_tui.domain.candidate import StageName, State
from swestream_tui.domain.status import EngineStatus
from swestream_tui.store import candidates, commands, decisions, rollouts, runs
from swestream_tui.store.views import overview, preferences
from swestream_tui.store.views.listing import Query, View
from swestream_tui.ui import theme
from tests.support.history import History
from tests.support.podman import eventually
from tests.support.waiting import add_waiting
from tests.ui import made


async def test_pause_and_resume_one_the_marked_a_repository_and_the_run(opened, db):
    first, second, third = await add_waiting(db, "o/a", 3)
    (other,) = await add_waiting(db, "o/b", 1)

    async def paused():
        return {each.id async for each in candidates.every(db, [State.PAUSED])}

    async with opened() as user:
        await user.press("s", "s", "s", "p")
        assert await paused() == {first}
        await user.sees("‖ paused", "paused before select")
        await user.press("r", "j", "space", "space", "p")
        assert await paused() == {second, third}
        await user.sees("2 marked")
        await user.press("r", "escape", "g", "o")
        assert await paused() == {first, second, third}
        await user.press("O", "G", "p", "P")
        assert await paused() == {other} and await runs.is_paused(db)
    with user.app.session.workspace.lock():  # As if an engine ran in another process.
        async with opened() as user:
            await user.sees("paused 1")
            await user.press("R")
            assert await paused() == {other} and not await runs.is_paused(db)  # A1
            await user.press("U")
            assert not await paused()


async def test_a_running_candidate_says_what_its_pause_waits_for(opened, db):
    await made.add(db, "spans-1", State.RUNNING, stage=StageName.TESTS)
    async with opened(size=(160, 48)) as user:
        await user.sees("▶ running", "1.0 GiB")
        await user.press("p")
        await user.sees("‖ pausing", "waits for: running the tests")


async def test_a8_only_a_candidate_that_holds_a_slot_reads_running(opened, db):
    names = [await made.add(db, f"spans-{number}", State.RUNNING, stage=StageName.TESTS) for number in range(3)]
    async with db.transaction() as tx:
        await runs.set_status(tx, EngineStatus(slotless=dict.fromkeys(names[1:], StageName.TESTS)))
    async with opened(size=(160, 48)) as user:
        await user.sees("▶ running", "○ waiting")
        rows = [row for row in user.screen.split("\n") if "✓✓▶" in row]
        assert sorted("▶ running" in row for row in rows) == [False, False, True]
    pulse = await overview.pulse(db)
    assert (pulse.total(State.RUNNING), pulse.total(State.WAITING)) == (1, 2)


async def test_the_cursor_and_marks_stay_with_their_candidates(opened, db):
    ids = await add_waiting(db, "o/a", 6)
    async with opened() as user:
        await user.press("f", "space", "j")
        assert user.row == ids[2]
        await decisions.discard(db, ids[2])
        await commands.pause(db, ids[4:])
        await user.refreshes()
        assert user.row == ids[2] and list(user.listing.marks) == [ids[0]]
        await user.sees("✗ rejected", "5 of 6")
        await user.press("j")
        await user.refreshes()
        assert user.row == ids[3] and user.listing.total == 5


async def test_a_list_longer_than_its_window_can_be_walked_from_end_to_end(opened, db):
    ids = await add_waiting(db, "o/a", 700)
    async with opened(size=(80, 24)) as user:
        for position in range(97, 700, 97):
            await user.listing.action_step(97)
            assert (user.row, user.listing.position) == (ids[position], position)
        await user.press("G", "j", "pageup")
        assert user.row == ids[690]
        await user.sees("691 of 700")
        await user.press("g", "k")
        assert user.row == ids[0]


async def test_views_search_and_mark_all(opened, db):
    await add_waiting(db, "o/a", 3)
    await made.add(db, "spans-1", title="100% of the_sign")
    await made.add(db, "spans-2", State.ACCEPTED)
    async with opened() as user:
        await user.click("accepted 1")
        assert (user.row, user.listing.total) == ("spans-2", 1)
        await user.click("all 5")
        await user.press("slash", "0", "percent_sign")
        await eventually(lambda: user.listing.total == 1)
        await user.press("enter")
        await user.sees("/0%")
        assert user.row == "spans-1"
        await user.press("escape", "slash")
        await user.paste("repo:O/A stage:select")
        await user.press("enter", "asterisk")
        assert list(user.listing.marks) == ["a-0", "a-1", "a-2"]


async def test_retry_discard_and_undo(opened, db):
    name = await made.add(db, "spans-1", State.REJECTED)
    async with opened() as user:
        await user.press("t", "escape")
        assert await user.state(name) is State.REJECTED
        await user.press("t", "left", "left", "enter")
        candidate = await candidates.get(db, name)
        assert (candidate.stage, candidate.state) == (StageName.VALIDATE, State.WAITING)
        await user.press("d")
        assert await user.state(name) is State.REJECTED
        await user.press("u")
        assert await user.state(name) is State.WAITING
        await user.press("u")
        await user.is_told("nothing to undo")
        await user.press("m", "enter")
        await user.sees("A rollout needs a model")


@pytest.mark.sandbox
async def test_adding_a_source_keeps_what_was_typed_until_it_is_right(opened, db, tmp_path):
    History(tmp_path / "my project").commit("Start", {"calc.py": "x = 1\n"})
    async with opened(size=(80, 24)) as user:
        await user.sees("run the sample")
        await user.press("a", "enter")
        await user.sees("Name a source.")
        await user.paste(f" {tmp_path}/my project ")
        await user.press("tab", "x", "enter")
        await user.sees("whole number")
        await user.press("backspace", "5", "enter")
        await user.sees("Added 1 source.")
        await user.press("S", "4")
        await user.sees("my project", "timespans")
    assert [(each.spec.rpartition("/")[2], each.newest) for each in await overview.sources(db)] == [
        ("timespans", None),
        ("my project", 5),
    ]


@pytest.mark.sandbox
async def test_a_decision_reaches_the_export_which_asks_before_it_replaces_a_file(opened, db, tmp_path):
    chosen, _ = await made.add(db, "spans-1"), await made.add(db, "spans-2")
    (output := tmp_path / "tasks.jsonl").write_text("precious")
    async with opened() as user:
        await user.press("G", "v", "a", "escape", "e", "tab")
        await user.paste(str(output))
        await user.press("enter")
        await user.sees("again to replace")
        assert output.read_text() == "precious"
        await user.press("enter")
        await user.is_told("Wrote 1 task")
    assert [json.loads(row)["instance_id"] for row in output.read_text().splitlines()] == [chosen]


async def test_a_rollout_is_queued_and_its_trajectory_shown(opened, db):
    name = await made.add(db, "spans-1", State.ACCEPTED)
    call = {"function": {"name": "bash", "arguments": {"command": "grep -n parse spans.py"}}}
    said = [
        {"role": "assistant", "content": "I will look.", "tool_calls": [call]},
        {"role": "tool", "content": "10:def"},
    ]
    async with opened("model.name=solver", "model.base_url=http://127.0.0.1:9/v1") as user:
        await user.press("m", "enter")
        await user.sees("rollout 1 waiting")
        (rollout,) = await rollouts.of_candidate(db, name)
        async with db.transaction() as tx:
            await tx.run("UPDATE rollouts SET state = 'running'")
            await rollouts.report(tx, rollout, 0, said)
            await rollouts.save_patch(tx, rollout.id, made.patch("spans.py", ["return -1"]).encode())
            await tx.run("UPDATE rollouts SET state = 'resolved', ending = 'answered', detail = 'all 3 tests pass'")
        await user.press("enter")
        await user.click("Log")
        await user.sees("── turn 1", "$ grep -n parse spans.py", "10:def", "✓ resolved  all 3 tests pass")
        await user.press("right")
        await user.sees("return -1")


async def test_help_follows_focus_and_the_palette_runs_commands(opened, db):
    name = await made.add(db, "spans-1")
    async with opened() as user:
        await user.press("question_mark")
        await user.sees("mark or unmark it")
        await user.press("escape", "enter", "question_mark")
        await user.sees("find text")
        assert "mark or unmark" not in user.screen
        await user.press("escape", "colon")
        await user.paste("discard")
        await user.sees("Discard: stop work")
        await user.press("enter")
        await user.sees("Discarded spans-1")
    assert (await candidates.get(db, name)).state is State.REJECTED


async def test_the_mouse_chooses_and_opens_a_row(opened, db):
    await add_waiting(db, "o/a", 4)
    async with opened() as user:
        await user.click("a-2")
        assert user.row == "a-2"
        await user.click("a-1", times=2)
        await user.sees("Attempts")
        assert user.app.screen.case.candidate.id == "a-1"
        await user.click("Insights")
        await user.sees("Yield by repository")


async def test_the_theme_is_kept_and_no_color_means_none(opened, db, monkeypatch):
    await made.add(db, "spans-1")

    def colours(user):
        styles = [segment.style for strip in user.strips for segment in strip if segment.style]
        return {each.name for style in styles for each in (style.color, style.bgcolor) if each and not each.is_default}

    async with opened() as user:
        dark = colours(user)
        await user.press("T")
        assert len(dark) > 5 and len(dark & colours(user)) == 0
    assert await preferences.theme(db) == theme.LIGHT
    monkeypatch.setenv("NO_COLOR", "1")
    async with opened(theme=theme.LIGHT) as user:
        for key in ("j", "2", "b"):
            await user.press(key)
            assert not colours(user)


async def test_screened_changes_stay_out_of_the_way_until_asked_for(opened, db):
    await made.add(db, "docs-1", State.REJECTED, stage=StageName.SELECT)
    async with opened() as user:
        await user.sees("screened out all of 1 change", "screened 1")
        await user.press("F")
        assert user.row == "docs-1"
        await user.press("f", "slash", *"docs", "enter")
        assert (user.row, user.listing.wanted.view) == ("docs-1", View.ALL)


@pytest.mark.sandbox
async def test_a_search_is_saved_listed_and_exported(opened, db, swestream, tmp_path):
    for name, language in (("spans-1", "go"), ("spans-2", "python"), ("spans-3", "go")):
        await made.add(db, name, State.ACCEPTED, language=language)
    await decisions.accept(db, "spans-3")
    await decisions.tag(db, "spans-3", "easy")
    await made.add(db, "spans-4", State.REJECTED, language="go")
    async with opened() as user:
        await user.press("slash", *"lang:go", "enter", "ctrl+s", *"mine", "enter", "escape", "b")
        await user.sees("mine  all, by status, /lang:go")
        await user.press("enter", "e", "tab")
        await user.sees("the 2 that the search lists")
        await user.paste(str(tmp_path / "go.jsonl"))
        await user.press("up", "up", "right", "enter")
        await user.is_told("Wrote 1 task")
    assert json.loads((tmp_path / "go.jsonl").read_text())["instance_id"] == "spans-3"
    assert swestream("list", "--ids", "--saved", "mine", "--search", "by:person tag:easy").stdout == "spans-3\n"


async def test_a_search_with_many_matches_shows_its_top_before_it_is_counted(opened, db):
    ids = await add_waiting(db, "o/a", 90)
    async with opened(size=(80, 24)) as user:
        await user.listing.update(user.app.session.pulse)
        user.listing.wanted = Query(search="lang:python")
        await user.listing.update(user.app.session.pulse)
        assert "1 of many" in user.listing.text
        await user.press("G")
        assert (user.row, user.listing.total) == (ids[-1], 90)
