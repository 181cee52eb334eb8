"""The candidate's screen, the insights and `stats`; and outside text on every screen."""

import json
from dataclasses import replace

import pytest
from rich.cells import cell_len

from swestream_tui.domain.behaviour import Behaviour
from swestream_tui.domain.candidate import StageName, State
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.review import Finding
from swestream_tui.store import attempts, candidates, requests, runs
from tests.ui import made

ODD = "[/x] [bold]b[/] \x1b[31mred\x1b[0m\x1b]0;title\x07 $(id) {{ x }} 漢字😀\u202e\tend"
SHOWN = "[/x] [bold]b[/] red"


async def test_a_log_follows_until_the_reader_scrolls_up(opened, db):
    name = await made.add(
        db, "spans-1", State.RUNNING, stage=StageName.TESTS, log="".join(f"row {n}.\n" for n in range(3000))
    )
    attempt = (await candidates.get(db, name)).attempt_id

    async def append(text):
        async with db.transaction() as tx:
            await attempts.append_log(tx, attempt, text)
        await user.refreshes()

    async with opened() as user:
        await user.press("enter")
        await user.sees("row 2999.", "following", "1.5 of 4", "1.0 GiB of 8.0 GiB")
        await append("a long one " * 40 + "ends here\n")
        await user.sees("ends here")
        await user.press("k")
        await append("unseen\n")
        assert "unseen" not in user.screen and "following" not in user.screen
        await user.press("slash")
        await user.paste("ROW 1234.")
        await user.press("enter")
        await user.sees("row 1234.")
        await user.press("G")
        await append("seen\n")
        await user.sees("unseen", "│ seen")
        await user.press("h")
        await user.sees("── environment", "✓ passed  environment went well")


async def test_every_part_of_a_task_has_a_tab(opened, db):
    for number in (1, 2):
        await made.add(db, f"spans-{number}")
    async with opened(size=(80, 24)) as user:
        await user.press("enter")
        for texts in (
            ["A negative duration"],
            ["spans.py  +1 -1", f"11+     {made.ADDED}"],
            ["assert parse"],
            ["F2P  ✗ failed   ✓ passed   tests/test_spans.py::test_negative", "P2P  ✓ passed   ✓ passed"],
            ["✗ FAIL  statement_leak", "provenance"],
            ["Signs are lost"],
            ["RUN pip install ."],
            ["✗ Statement leak"],
        ):
            await user.sees(*texts)
            await user.press("right")
        await user.press("L", "escape")
        assert user.row == "spans-1"


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_outside_text_stays_text_on_every_screen(opened, db, size):
    parts = made.dossier(ODD, [ODD], (Finding(ODD, False, ODD, part="statement", lines=(1, 99)),))
    statement = replace(parts.statement, text=f"{ODD}\r\n" + "漢" * 300, behaviours=(Behaviour((ODD,), ODD),))
    parts = replace(parts, statement=statement, labels={ODD: ODD})
    await made.add(
        db, f"[/x]\x1b[2J漢'\"){ODD[:4]}", parts=parts, log=ODD + "\n", repo="[b]o/[/r]", title=ODD, reason=ODD
    )
    await made.add(db, "[/y]", State.REJECTED, code=Reason.UNSUITABLE, reason=ODD)
    await requests.add(db, [ODD], None)
    async with db.transaction() as tx:
        await runs.record(tx, "error", ODD)
    async with opened(size=size) as user:

        def check(*texts):
            for strip in user.strips:
                assert strip.text.isprintable() and cell_len(strip.text) == size[0], strip.text
            assert all(text in user.screen for text in texts), user.screen

        check(SHOWN)
        await user.press("enter")
        for _ in range(9):
            assert SHOWN in user.app.screen.reader.text
            check()
            await user.press("right")
        for key, text in (
            ("t", "Retry [/x]漢"),
            ("escape", SHOWN),
            ("2", SHOWN),
            ("b", "Send back [/x]漢"),
            ("escape", ""),
            ("e", SHOWN),
            ("escape", ""),
            ("x", "Rejected [/x]漢"),
            ("4", SHOWN),
        ):
            await user.press(key)
            check(text)
        await user.press("3")
        await user.sees("unsuitable", "[b]o/[/r]")
        check()
        await user.press("1", "G", "t", "enter", "v", "a")
        await user.is_told("cannot be accepted")


async def test_insights_open_their_candidates_and_stats_gives_the_same(opened, db, swestream):
    for number, lines in enumerate((1, 3, 8)):
        parts = made.dossier(added=["x"] * lines, p2p=10 * lines)
        if lines == 8:
            parts = replace(parts, suite=replace(parts.suite, generated_patch=made.patch("new.py", ["y"])))
        await made.add(db, f"spans-{number}", State.ACCEPTED, parts)
    await made.add(db, "flaky-1", State.REJECTED, stage=StageName.VALIDATE, code="flaky")
    for number in (1, 2):
        await made.add(
            db,
            f"docs-{number}",
            State.REJECTED,
            repo="o/b",
            stage=StageName.SELECT,
            code="documentation",
            language="go",
        )
    facts = json.loads(swestream("stats", "--json").stdout)
    assert [(each["code"], each["total"]) for each in facts["reasons"]] == [("documentation", 2), ("flaky", 1)]
    assert [(each["name"], each["seen"], each["share"]) for each in facts["languages"]] == [
        ("python", 4, 0.75),
        ("go", 2, None),
    ]
    assert facts["sizes"]["fix_lines"] == {"mean": 5, "median": 4, "p95": 9}
    assert facts["sizes"]["p2p"] == {"mean": 40, "median": 30, "p95": 80}
    assert (facts["provenance"]["original"], facts["provenance"]["augmented"]) == (2, 1)
    assert [each["passed"] for each in facts["stages"]] == [4, 4, 4, 3, 3, 3]
    assert "2 original, 1 augmented" in swestream("stats").stdout
    async with opened() as user:
        await user.press("3")
        await user.sees("documentation", "75%", "2 original", "40.0")
        await user.press("j", "enter")
        assert (user.row, user.listing.total) == ("flaky-1", 1)
        await user.press("3", "tab", "j", "enter")
        assert (user.listing.wanted.search, user.listing.total) == ("repo:o/b", 2)


async def test_every_screen_works_empty_and_in_a_tiny_terminal(opened, db, swestream):
    assert swestream("stats").stdout.startswith("No candidates yet.")
    async with opened(size=(30, 8)) as user:
        await user.press(*"jpv", "enter", "asterisk", *"2axbe", "space", "right", "z", "3", "enter", "4", "G", "y")
        await made.add(db, "spans-1")
        await user.press("1", "enter", "right", "2", "question_mark", "escape", "1")
        await user.pilot.resize_terminal(120, 36)
        await user.sees("spans-1", "Host")
