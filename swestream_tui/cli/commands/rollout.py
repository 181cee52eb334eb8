"""`swestream rollout`: a model attempts the accepted tasks."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Annotated

import typer

from swestream_tui.catalogue.tasks import Catalogue
from swestream_tui.cli import filters
from swestream_tui.cli.app import SetOption, WorkspaceOption, app
from swestream_tui.cli.invocation import Invocation
from swestream_tui.cli.launch import launch
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.text import count, one_line
from swestream_tui.rollout.report import Report, report
from swestream_tui.store.database import Database


@app.command(rich_help_panel="Use the tasks")
def rollout(
    context: typer.Context,
    ids: filters.Ids = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="The solver. Default: model.name.")] = None,
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="Its server. Default: model.base_url.")] = None,
    samples: Annotated[
        int | None, typer.Option(min=1, max=10_000, metavar="N", help="N attempts a task, whatever their results.")
    ] = None,
    follow: Annotated[bool, typer.Option("--follow", help="Also attempt tasks that are accepted later.")] = False,
    cancel: Annotated[bool, typer.Option("--cancel", help="Drop the unfinished rollouts instead.")] = False,
    only_report: Annotated[bool, typer.Option("--report", help="Print the resolve rates instead.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="With --report, print JSON.")] = False,
    headless: Annotated[bool, typer.Option("--headless", help="Print progress instead of opening the app.")] = False,
    language: filters.Languages = None,
    repo: filters.Repos = None,
    provenance: filters.Provenances = None,
    reviewer: filters.Reviewers = None,
    strength: filters.Strengths = None,
    split: filters.Splits = None,
    assurance: filters.Assurances = None,
    kept_back: filters.KeptBack = None,
    solved: filters.Solved = None,
    solver: filters.Solvers = None,
    workspace: WorkspaceOption = None,
    flags: SetOption = None,
) -> None:
    """Have a model solve the accepted tasks offline, and grade its patches."""
    from swestream_tui.rollout import orders

    if follow + cancel + only_report > 1 or (as_json and not only_report):
        raise InputError("Give at most one of --follow, --cancel and --report. --json goes with --report.")
    if samples and (cancel or only_report):
        raise InputError("--samples asks for rollouts, so it does not go with --cancel or --report.")
    given = [f"rollout.model.{key}={value}" for key, value in (("name", model), ("base_url", base_url)) if value]
    call = Invocation.of(context, workspace, [*(flags or ()), *given])
    named = {"assurance": assurance, "kept_back": kept_back, "solved": solved, "solvers": solver}
    chosen = filters.of(ids, language, repo, provenance, reviewer, strength, split, **named)

    def select(db: Database) -> Catalogue:
        return Catalogue(db, call.workspace, call.settings, chosen)

    if cancel:
        print(f"Cancelled {count(call.with_database(lambda db: orders.cancel(select(db), model)), 'rollout')}.")
    elif only_report:
        rates = call.with_database(lambda db: report(select(db), model))
        print(json.dumps(asdict(rates)) if as_json else "\n".join([*_by_task(rates), *_by_model(rates)]))
    else:
        queued = call.with_database(lambda db: orders.enqueue(select(db), follow, samples))
        with call.workspace.lock() as free:
            print(f"Queued {count(queued, 'task')}" + ("." if free else " for the engine that runs."), flush=True)
        if free:
            launch(call, headless)
            print("\n".join(_by_model(call.with_database(lambda db: report(select(db))))))


def _by_task(rates: Report) -> Iterator[str]:
    if rates.tasks:
        rows = [
            (each.id, each.model, f"{each.passed} of {each.attempts}", f"{each.turns:,}", each.detail)
            for each in rates.tasks
        ]
        yield from _table(("task", "model", "resolved", "turns", "last attempt"), rows)
        yield ""


def _by_model(rates: Report) -> Iterator[str]:
    if not rates.models:
        yield "No rollout has been made of these tasks. Only accepted tasks are attempted."
        return
    rows = [
        (
            each.model,
            *(f"{n:,} ({n / each.tasks:.0%})" if each.tasks else "-" for n in (each.resolved_first, each.resolved)),
            *(f"{n:,}" for n in (each.tasks, each.pending, each.attempts, each.tokens)),
            f"${each.cost:,.2f}",
        )
        for each in rates.models
    ]
    yield from _table(("model", "first try", "any try", "of tasks", "pending", "attempts", "tokens", "cost"), rows)


def _table(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    lines = [[one_line(cell) for cell in row] for row in (heads, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return ("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
