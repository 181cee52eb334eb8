"""`swestream stats`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

import typer

from swestream_tui.cli.app import WorkspaceOption, app
from swestream_tui.cli.commands.inspect import Json
from swestream_tui.cli.invocation import Invocation
from swestream_tui.domain.assurance import Assurance
from swestream_tui.domain.forecast import Forecast
from swestream_tui.domain.text import one_line
from swestream_tui.store.database import Database
from swestream_tui.store.views import assurance, forecast
from swestream_tui.store.views.insights import MEASURES, Insights, insights

SHOWN_ADVICE = 5


@app.command(rich_help_panel="Read")
def stats(context: typer.Context, as_json: Json = False, workspace: WorkspaceOption = None) -> None:
    """Show the funnel, the reasons for rejection, the yield and the size of the tasks."""

    call = Invocation.of(context, workspace)

    async def read(db: Database) -> tuple[Insights, dict[Assurance, int], Forecast]:
        return await insights(db), await assurance.totals(db), await forecast.of_run(db, call.settings)

    found, levels, expected = call.with_database(read)
    if as_json:
        ahead = {"tasks": expected.tasks, **asdict(expected.cost), "measured": expected.measured}
        print(json.dumps(_facts(found) | {"assurance": levels, "forecast": ahead}))
    else:
        print("\n".join(_page(found, levels, expected)))


def _facts(found: Insights) -> dict[str, Any]:
    facts = asdict(found)
    for name in ("stages", "repositories", "languages"):
        facts[name] = [asdict(each) | {"share": each.share} for each in getattr(found, name)]
    return facts


def _page(found: Insights, levels: dict[Assurance, int], expected: Forecast) -> Iterator[str]:
    yield ", ".join(f"{total:,} {state}" for state, total in found.states.items() if total) or "No candidates yet."
    if found.tasks_per_hour:
        yield f"{found.tasks_per_hour:,.0f} tasks an hour, in the latest hour of work"
    if expected.tasks:
        yield f"To come: {forecast.told(expected)}"
    yield from _table(
        ("Stage", "waiting", "running", "error", "held", "rejected", "passed", "share"),
        [(*vars(flow).values(), _share(flow.share)) for flow in found.stages],
    )
    rejected = sum(loss.total for loss in found.reasons)
    yield from _table(
        ("Rejected for", "count", "share"),
        [(loss.code, loss.total, _share(loss.total / rejected)) for loss in found.reasons],
    )
    if found.advice:
        yield "\nTo win more tasks"
        for each in found.advice[:SHOWN_ADVICE]:
            yield one_line(f"{each.total:,} in {each.repo}: {each.cause}; {each.action}", 300)
            yield f"  such as: {one_line(each.example, 300)}"
    for title, yields in (("Repository", found.repositories), ("Language", found.languages)):
        yield from _table(
            (title, "seen", "selected", "judged", "validated", "held", "accepted", "yield"),
            [(*vars(each).values(), _share(each.share)) for each in yields],
        )
    yield from _table(
        ("Accepted tasks", "mean", "median", "P95"),
        [(MEASURES[name], f"{each.mean:,.1f}", f"{each.median:,g}", each.p95) for name, each in found.sizes.items()],
    )
    yield from _table(
        ("Model use", "calls", "tokens in", "tokens out", "cost"),
        [
            (stage, use.calls, use.tokens_in, use.tokens_out, f"${use.cost:,.2f}")
            for stage, use in found.spending.items()
        ],
    )
    made, agreement = found.provenance, found.agreement
    if found.sizes:
        yield f"\n{made.original:,} original, {made.augmented:,} augmented"
        yield "Assurance: " + ", ".join(f"{total:,} {level}" for level, total in levels.items() if total)
    if agreement.compared:
        yield f"A person agreed with {agreement.agreed:,} of the {agreement.compared:,} verdicts that they reviewed."
    if agreement.held:
        yield f"A person accepted {agreement.held_accepted:,} of the {agreement.held:,} held tasks that they reviewed."
    if found.audit.read:
        yield f"The audit: {found.audit.summary}."


def _share(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def _table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    cells = [[f"{cell:,}" if isinstance(cell, int) else one_line(str(cell)) for cell in row] for row in rows]
    if cells:
        first, *widths = (max(map(len, column)) for column in zip(heading, *cells, strict=True))
        yield ""
        for name, *values in (heading, *cells):
            yield "  ".join([name.ljust(first), *map(str.rjust, values, widths)])
