"""`swestream cluster`: the shards of a list as Slurm jobs."""

import json
import sys
import time
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from swestream_tui.cli.app import SetOption, WorkspaceOption, app
from swestream_tui.cli.commands.run import GithubOption, LimitOption, SinceOption, UntilOption, source_filters
from swestream_tui.cli.invocation import Invocation
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.text import count, one_line, plain

if TYPE_CHECKING:
    from swestream_tui.cluster.status import ShardStatus

WAIT_SECONDS = 10
_OPEN = ("waiting", "running", "paused")
_SETTLED = ("error", "rejected", "held", "accepted")


@app.command()
def cluster(
    context: typer.Context,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A folder that every node sees.")],
    sources: Annotated[
        list[str] | None, typer.Argument(metavar="[SOURCE]...", help="As for `run`. With none, show the progress.")
    ] = None,
    shards: Annotated[int | None, typer.Option(min=1, max=10_000, metavar="N", help="How many jobs.")] = None,
    limit: LimitOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    github: GithubOption = False,
    wait: Annotated[bool, typer.Option("--wait", help="Return when every job has ended.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="One line of JSON for each shard.")] = False,
    workspace: WorkspaceOption = None,
    flags: SetOption = None,
) -> None:
    """Run the shards of a list as a Slurm array, each leaving a bundle. Give it again to queue those that stopped."""
    from swestream_tui.cluster.folder import ClusterFolder
    from swestream_tui.cluster.status import queued_jobs, statuses
    from swestream_tui.cluster.submit import plan_of, submit
    from swestream_tui.sources.arguments import specs_of

    folder = ClusterFolder(output.expanduser().resolve())
    if sources and shards:
        call, filters = Invocation.of(context, workspace, flags), source_filters(since, until, github)
        specs = specs_of(sources, call.settings.github, _say)
        plan = plan_of(call.workspace, call.settings, call.flags, shards, specs, limit, filters)
        _say(f"queued {count(len(submit(folder, plan, call.settings.cluster)), 'job')}")
    elif sources or shards or limit or since or until or github or flags:
        raise InputError("To queue jobs, give both a SOURCE and --shards. To see their progress, give only --output.")
    plan = folder.require_plan()
    while wait and queued_jobs(folder):
        time.sleep(WAIT_SECONDS)
    found = statuses(folder, plan, queued_jobs(folder))
    print("\n".join((json.dumps(asdict(each)) for each in found) if as_json else _page(found, folder.path)))
    raise typer.Exit(int(wait and any(each.state != "done" for each in found)))


def _page(found: "list[ShardStatus]", folder: Path) -> Iterator[str]:
    rows: list[tuple[str, ...]] = [("Shard", "state", "job", "node", "open", *_SETTLED, "saved")]
    for each in found:
        totals = each.candidates
        counts = (sum(totals.get(state, 0) for state in _OPEN), *(totals.get(state, 0) for state in _SETTLED))
        saved = time.strftime("%b %d %H:%M", time.localtime(each.saved_at)) if each.saved_at else "never"
        rows.append((str(each.shard), each.state, each.job, each.node, *(f"{total:,}" for total in counts), saved))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield from (plain("  ".join(map(str.ljust, row, widths)).rstrip()) for row in rows)
    for each in found:
        if each.problem:
            yield one_line(f"Shard {each.shard}: {each.problem}", 600)
    if idle := [each for each in found if not each.in_queue and each.state != "done"]:
        yield f"Give the first command again to queue {count(len(idle), 'unfinished shard')}."
        if idle[0].log:
            yield f"The log of shard {idle[0].shard} is {idle[0].log}."
    if any(each.bundle for each in found):
        yield f"`swestream import {folder}/shard-*` merges the bundles."


def _say(message: str) -> None:
    print(f"swestream: {plain(message)}", file=sys.stderr)
