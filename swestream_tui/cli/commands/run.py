"""`swestream run`."""

import sys
from collections import Counter
from contextlib import aclosing, nullcontext
from datetime import UTC, date, datetime, time
from typing import Annotated

import typer

from swestream_tui.cli.app import SetOption, WorkspaceOption, app
from swestream_tui.cli.invocation import Invocation, interruptible
from swestream_tui.cli.launch import launch
from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.reading import SourceFilters
from swestream_tui.domain.text import count, plain

_SOURCE = "A clone, a git URL, owner/name, a pull request's URL, or a file that lists these or holds SWE-bench rows."


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a date in the form 2024-12-31.") from None


def day_option(meaning: str) -> object:
    return typer.Option(parser=_day, metavar="YYYY-MM-DD", help=meaning)


LimitOption = Annotated[
    int | None,
    typer.Option(min=1, max=10**9, metavar="N", help="Each repository's newest N changes that pass selection."),
]
SinceOption = Annotated[date | None, day_option("Only changes merged on or after this day (UTC).")]
UntilOption = Annotated[date | None, day_option("Only changes merged on or before this day (UTC).")]
GithubOption = Annotated[bool, typer.Option("--github", help="Ask GitHub about local clones too.")]


@app.command()
def run(
    context: typer.Context,
    sources: Annotated[list[str] | None, typer.Argument(metavar="[SOURCE]...", help=_SOURCE)] = None,
    limit: LimitOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    github: GithubOption = False,
    watch: Annotated[bool, typer.Option("--watch", help="Keep looking for new changes in these sources.")] = False,
    shard: Annotated[
        str | None, typer.Option(metavar="I/N", help="Only this machine's share of the repositories. I counts from 1.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what selection would keep and why; run nothing.")
    ] = False,
    sample: Annotated[bool, typer.Option("--sample", help="Run a small history that comes with SWE-Stream.")] = False,
    sample_by_default: Annotated[bool, typer.Option("--sample-by-default", hidden=True)] = False,  # For scripts/run.
    headless: Annotated[bool, typer.Option("--headless", help="Print progress, and exit when done.")] = False,
    tethered: Annotated[bool, typer.Option("--tethered", hidden=True)] = False,  # For the app.
    workspace: WorkspaceOption = None,
    flags: SetOption = None,
) -> None:
    """Turn the changes of some repositories into tasks. With no source, resume the workspace."""
    from swestream_tui.sources.arguments import specs_of
    from swestream_tui.sources.sample import build_sample
    from swestream_tui.sources.shards import Shard, specs_in
    from swestream_tui.store import requests

    call = Invocation.of(context, workspace, flags)
    filters = source_filters(since, until, github, watch)
    share = None if shard is None else Shard.parse(shard)
    specs = specs_of(sources or (), call.settings.github, _warn)
    if sample or (sample_by_default and not sources):
        call.workspace.create()
        specs.append(str(build_sample(call.workspace.path / "sample")))
    if not specs and (limit or dry_run or share or filters != SourceFilters()):
        raise InputError(
            "--limit, --since, --until, --github, --watch, --shard and --dry-run apply to a SOURCE. Name one."
        )
    if share:
        call.workspace.create()
        given, specs = len(specs), specs_in(share, specs, call.settings.github, call.workspace.path / "shards")
        _warn(f"shard {share.number}/{share.of} takes {len(specs):,} of {count(given, 'source')}")
    if dry_run:
        call.workspace.create()
        raise typer.Exit(interruptible(_preview(call, specs, limit, filters)))
    call.with_database(lambda db: requests.add(db, specs, limit, filters), create=bool(specs or share))
    launch(call, headless, tethered)


def source_filters(since: date | None, until: date | None, github: bool, watch: bool = False) -> SourceFilters:
    if since and until and since > until:
        raise InputError(f"--since {since} is after --until {until}.")
    return SourceFilters(_moment(since, time.min), _moment(until, time.max), github, watch)


def _moment(day: date | None, clock: time) -> int | None:
    return int(datetime.combine(day, clock, UTC).timestamp()) if day else None


def _warn(message: str) -> None:
    print(f"swestream: {plain(message)}", file=sys.stderr)


async def _preview(call: Invocation, specs: list[str], limit: int | None, filters: SourceFilters) -> int:
    """Returns the exit status."""
    from swestream_tui.intake.preview import preview
    from swestream_tui.store.database import open_database
    from swestream_tui.store.views import forecast

    codes: Counter[str] = Counter()
    repos: Counter[str] = Counter()
    failed = False
    async with aclosing(preview(call.workspace, call.settings, specs, limit, filters)) as items:
        async for item in items:
            if isinstance(item, Candidate):
                codes[item.code] += 1
                repos[item.repo] += not item.code
                why = item.reason or f"a {item.language} change that no rule drops"
                print(f"{'drop' if item.code else 'keep'}  {item.id}  {item.title}  [{why}]")
            else:
                failed |= item.kind == "error"
                _warn(item.message)
    kept = codes.pop("", 0)
    causes = ", ".join(f"{total:,} {code}" for code, total in codes.most_common())
    print(f"Would keep {kept:,} of {count(kept + codes.total(), 'change')}" + (f"; drop {causes}." if causes else "."))
    if kept:
        path = call.workspace.database
        async with open_database(path) if path.exists() else nullcontext() as db:
            _warn(f"expect {forecast.told(await forecast.of_changes(db, call.settings, +repos))}")
    return int(failed)
