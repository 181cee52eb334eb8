"""How many keys it takes to see the evidence for a held task's doubt, and to settle it.

    python benchmarks/desk.py WORKSPACE

It works on a copy of the database. To have enough doubts, each accepted task is spoiled in three ways: a line of the
fix is pasted into its statement, its examples are cut, and its interface section is cut. The real checks find what they
find. The evidence is the finding, the first line that it cites or of a thin statement, and for a test that is not told,
that test's first line and how it failed. Keys are counted for the shortest tour of tabs and scrolls that shows all of
it, plus the two that open the editor and save. Typed text is not counted.
"""

import asyncio
import re
import sqlite3
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from itertools import permutations, product
from pathlib import Path
from statistics import median

from corpus import print_table

from swestream_tui.checks import REASONS, statement_findings
from swestream_tui.checks.sufficiency import INTERFACE
from swestream_tui.domain import excerpts
from swestream_tui.domain.candidate import State
from swestream_tui.domain.review import Review
from swestream_tui.statements.examples import HEADING
from swestream_tui.store import candidates
from swestream_tui.store.database import open_database
from swestream_tui.store.views import cases
from swestream_tui.ui.app import SwestreamApp
from swestream_tui.ui.engine import EngineProcess
from swestream_tui.ui.session import Session
from swestream_tui.workspace import Workspace

SIZES = ((80, 24), (160, 48))
TO_SETTLE = 2


def spoiled(case):
    """The dossiers in which the checks find a fault."""
    text, secrets = case.task.statement.text, case.dossier.evidence.secrets.lines
    account, heading, interface = text.partition(INTERFACE)
    leaking = [f"{account}\n\nTry `{secret}`.\n\n{heading}{interface}" for secret in secrets[:1]]
    for new in (*leaking, HEADING.split(account)[0] + heading + interface, account):
        task = replace(case.task, statement=replace(case.task.statement, text=new))
        if (review := Review(tuple(statement_findings(task)))).failed:
            yield replace(case.dossier, statement=task.statement, review=review)


def evidence_of(case, dossier):
    finding, task = dossier.review.failed[0], case.task
    cited = {"statement": dossier.statement.text, "tests": task.test_patch}.get(finding.part, "").split("\n")
    wanted = [finding.message, *(cited[number - 1].lstrip("+") for number in finding.lines[:1])]
    if finding.part == "statement" and not finding.lines:
        wanted.append(cited[0])
    for test in finding.tests[:1]:
        code = excerpts.code_of(test, list(excerpts.hunks_of(task.test_patch)))
        wanted += [code.code if code else "", case.runs.pair.before.message(test)]
    return [" ".join(text.strip().partition("\n")[0].split())[:28] for text in wanted if text.strip()]


async def keys_to_see(review, wanted):
    """A text that no tab shows within forty scrolls costs nothing."""

    def in_sight():
        panes = (pane for pane in review.query("Pane") if pane.region.area)
        return re.sub(" +", " ", "\n".join(pane.text for pane in panes))

    places, tabs = {text: [] for text in wanted if text not in in_sight()}, []
    while places and review.reader.tab not in tabs:
        unseen = set(places)
        for scrolls in range(40):
            for text in [text for text in unseen if text in in_sight()]:
                places[text].append((len(tabs), scrolls))
                unseen.remove(text)
            before = review.reader.text
            await review.action_scroll(1)
            if not unseen or review.reader.text == before:
                break
        tabs.append(review.reader.tab)
        await review.reader.turn(1)

    def cost(tour):
        keys, tab, scrolled = 0, 0, 0
        for next_tab, scrolls in tour:
            keys += min((next_tab - tab) % len(tabs), (tab - next_tab) % len(tabs))
            keys += abs(scrolls - scrolled) if next_tab == tab else scrolls
            tab, scrolled = next_tab, scrolls
        return keys

    return min(cost(tour) for stops in product(*filter(None, places.values())) for tour in permutations(stops))


async def counted(session, doubts, size):
    """`doubts` has a candidate, its spoiled dossier and its evidence."""
    counts = []
    async with SwestreamApp(session).run_test(size=size) as pilot:
        await pilot.pause()
        for candidate, dossier, wanted in doubts:
            await pilot.app.action_go("dashboard")
            async with session.db.transaction() as tx:
                await candidates.save_dossier(tx, candidate.id, dossier)
                await candidates.save(tx, [replace(candidate, revision=len(counts))])
            await pilot.app.action_review([candidate.id])
            await pilot.pause()
            counts.append(TO_SETTLE + await keys_to_see(pilot.app.review, wanted))
    return counts


async def doubts_in(db):
    found = [await cases.case(db, each.id) async for each in candidates.every(db, [State.ACCEPTED])]
    return [
        (
            replace(case.candidate, state=State.HELD, code=REASONS[new.review.failed[0].check]),
            new,
            evidence_of(case, new),
        )
        for case in found
        for new in spoiled(case)
    ]


async def main(source):
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace.at(Path(folder))
        with closing(sqlite3.connect(source.database)) as theirs, closing(sqlite3.connect(workspace.database)) as ours:
            theirs.backup(ours)
        engine, rows = EngineProcess(workspace, []), []
        async with open_database(workspace.database) as db:
            doubts = await doubts_in(db)
            for size in SIZES:
                counts = await counted(Session(workspace, engine.read_settings(), db, db, engine), doubts, size)
                rows.append(("{}x{}".format(*size), len(counts), median(counts), max(counts)))
    print_table(("Terminal", "Doubts", "Median keys", "Most"), rows)


if __name__ == "__main__":
    asyncio.run(main(Workspace.at(Path(sys.argv[1]))))
