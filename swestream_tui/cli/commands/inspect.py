"""Commands that read a run."""

import json
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Annotated, Any

import typer

from swestream_tui.cli.app import WorkspaceOption, app
from swestream_tui.cli.invocation import Invocation
from swestream_tui.domain.candidate import Candidate, State
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.outcome import Pair, TestRun
from swestream_tui.domain.task import Dossier, Task
from swestream_tui.domain.text import count, first_few, one_line, plain
from swestream_tui.store import attempts, candidates, decisions, published, results, spending
from swestream_tui.store.database import Database
from swestream_tui.store.views import cases, listing, preferences
from swestream_tui.store.views.listing import Query

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
LISTED = ("id", "repo", "merge_commit", "title", "stage", "state", "validated", "reason", "code", "language")
SHOWN_TESTS = 20


@app.command("list", rich_help_panel="Read")
def list_candidates(
    context: typer.Context,
    as_json: Json = False,
    states: Annotated[list[State] | None, typer.Option("--state", help="Only candidates in this state.")] = None,
    search: Annotated[
        str, typer.Option(metavar="WORDS", help="Only those that this search finds, as in the app.")
    ] = "",
    saved: Annotated[str, typer.Option(metavar="NAME", help="Only those that this saved search lists.")] = "",
    only_ids: Annotated[bool, typer.Option("--ids", help="Print only ids, for another command.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """List every change looked at, one a line."""

    async def each(db: Database) -> None:
        searches = await preferences.searches(db)
        if saved and saved not in searches:
            raise InputError(f"No search is saved as {saved!r}. There is: {', '.join(searches) or 'none'}.")
        query = searches.get(saved, Query())
        query = replace(query, search=f"{query.search} {search}".strip())
        found = set(await listing.ids(db, query)) if saved or query.search else None
        async for candidate in candidates.every(db, states or State):
            if found is None or candidate.id in found:
                print(candidate.id if only_ids else json.dumps(_row(candidate)) if as_json else _line(candidate))

    Invocation.of(context, workspace).with_database(each)


@app.command(rich_help_panel="Read")
def show(
    context: typer.Context,
    candidate_id: Annotated[str, typer.Argument(metavar="ID")],
    as_json: Json = False,
    log: Annotated[bool, typer.Option("--log", help="Print the log of each attempt instead.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Show one candidate: its attempts, statement, tests and evidence."""
    call = Invocation.of(context, workspace)
    if log:
        call.with_database(lambda db: _print_logs(db, candidate_id))
        return
    facts = call.with_database(lambda db: _facts(db, candidate_id))
    print(json.dumps(facts) if as_json else plain("\n".join(_page(facts))))


def _row(candidate: Candidate) -> dict[str, Any]:
    return {name: getattr(candidate, name) for name in LISTED}


def _line(candidate: Candidate) -> str:
    reason = f"  ({one_line(candidate.reason, 160)})" if candidate.reason else ""
    return f"{candidate.id:<36} {candidate.state:<8} {candidate.stage:<11} {one_line(candidate.title, 60)}{reason}"


async def _facts(db: Database, candidate_id: str) -> dict[str, Any]:
    candidate, dossier = await candidates.get(db, candidate_id), await candidates.dossier(db, candidate_id)
    task, decision = Task.of(candidate, dossier), await decisions.standing(db, candidate_id)
    theirs = await published.get(db, candidate_id)
    return {
        **_row(candidate),
        "published": theirs and asdict(theirs),
        "strength": dossier.evidence and dossier.evidence.strength and dossier.evidence.strength.share,
        "guard": dossier.suite and dossier.suite.guard,
        "base_commit": candidate.base_commit,
        "provenance": task and task.provenance,
        "assurance": (await cases.case(db, candidate_id)).assurance,
        "kept_back": task and task.kept_back,
        "decision": decision and asdict(decision),
        "attempts": [asdict(attempt) for attempt in await attempts.history(db, candidate_id)],
        "model_use": [asdict(use) for use in await spending.uses(db, candidate_id)],
        **asdict(dossier),
        **await _runs(db, dossier),
    }


async def _runs(db: Database, dossier: Dossier) -> dict[str, Any]:
    """The parts of a dossier that name test runs, with the runs themselves in place of their ids."""
    parts: dict[str, Any] = {}
    if dossier.trial:
        trial = await results.load(db, dossier.trial)
        parts["trial"] = {"pair": _pair(trial.pair), "base": trial.base and _run(trial.base)}
    if dossier.validation:
        last = await results.load(db, dossier.validation.last)
        parts["validation"] = asdict(dossier.validation) | {"last": _pair(last.pair)}
    return parts


def _pair(pair: Pair) -> dict[str, Any]:
    return {"before": _run(pair.before), "after": _run(pair.after)}


def _run(run: TestRun) -> dict[str, Any]:
    return {
        "results": run.outcomes,
        "messages": run.messages | {failure.id: failure.message for failure in run.load_failures},
        "test_seconds": {result.id: result.seconds for result in run.results},
        "unloaded": run.unloaded,
        "timed_out": run.timed_out,
        "output": run.output,
        "seconds": run.seconds,
    }


def _page(facts: dict[str, Any]) -> Iterator[str]:
    yield f"{facts['id']}  {one_line(facts['title'])}"
    yield f"{facts['state']} at {facts['stage']}" + (f": {facts['reason']}" if facts["reason"] else "")
    yield f"{facts['repo']}  {facts['language']}  base {facts['base_commit'][:10]}  merge {facts['merge_commit'][:10]}"
    if decision := facts["decision"]:
        yield f"a person chose to {decision['action']} it; the pipeline had it {decision['automatic']}"
    if facts["assurance"]:
        yield f"assurance {facts['assurance']}, with {count(facts['kept_back'], 'case')} kept back"
    if facts["environment"]:
        yield f"image {facts['environment']['image']}"
    yield from _section("Attempts", [_attempt(attempt) for attempt in facts["attempts"]])
    if statement := facts["statement"]:
        yield from _section(
            f"Statement (by {statement['author']}, from {statement['origin']})", statement["text"].split("\n")
        )
    if validation := facts["validation"]:
        lists = validation["lists"]
        failures = validation["last"]["before"]["messages"]
        failed = [f"{test}  {one_line(failures.get(test, ''), 100)}".rstrip() for test in lists["f2p"]]
        yield from _section(f"F2P ({len(failed):,})", _some(failed))
        yield f"\nP2P: {count(len(lists['p2p']), 'test')}, agreeing in {count(validation['pairs'], 'pair')}"
        if share := facts["suite"]["guard_share"]:
            yield f"  from {share:.0%} of the project's test files"
        yield from _section("In neither list", _some([f"{test}: {why}" for test, why in lists["dropped"].items()]))
        if facts["published"]:
            yield from _section("Beside the published row", list(_beside(facts["published"], lists)))
    findings = facts["review"]["findings"] if facts["review"] else ()
    lines = [f"{'ok  ' if each['passed'] else 'FAIL'} {each['check']}: {each['message']}" for each in findings]
    yield from _section("Evidence", lines + [f"     {name}: {value}" for name, value in facts["labels"].items()])
    controls = facts["evidence"] and facts["evidence"]["controls"]
    tried = controls["tried"] if controls else ()
    yield from _section("Controls", [f"{each['result']:<8} {each['kind']}: {each['message']}" for each in tried])
    strength = facts["evidence"] and facts["evidence"]["strength"]
    for hunk in strength["unnoticed"] if strength else ():
        yield from _section(f"No test notices this hunk of {hunk['path']}", _some(hunk["text"].splitlines()))
    for mutant in strength["survivors"] if strength else ():
        title = f"No test notices this change to line {mutant['line']} of {mutant['path']}"
        yield from _section(title, [f"-{mutant['old']}", f"+{mutant['new']}"])


def _beside(theirs: dict[str, Any], lists: dict[str, Any]) -> Iterator[str]:
    fates = {**lists["dropped"], **dict.fromkeys(lists["p2p"], "P2P"), **dict.fromkeys(lists["f2p"], "F2P")}
    cut = {test.partition(" ")[0]: fate for test, fate in fates.items()}  # Some published ids end at their first space.
    for kind in ("F2P", "P2P"):
        ours = {test: fates.get(test) or cut.get(test, "not run") for test in theirs[kind.lower()]}
        others = [f"  {test}: {fate}" for test, fate in ours.items() if fate != kind]
        same = f"{len(ours) - len(others):,} of its {count(len(ours), f'{kind} test')} are {kind} here too"
        yield same if ours else f"it has no {kind} test"
        yield from _some(others)


def _attempt(attempt: dict[str, Any]) -> str:
    took = f"{attempt['ended_at'] - attempt['started_at']:.1f} s" if attempt["ended_at"] else ""
    return f"{attempt['stage']:<11} {attempt['result'] or 'running':<11} {took:>8}  {one_line(attempt['detail'])}"


def _some(lines: list[str]) -> list[str]:
    return first_few(lines, SHOWN_TESTS)


def _section(title: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield f"\n{title}"
        yield from (f"  {line}" for line in lines)


async def _print_logs(db: Database, candidate_id: str) -> None:
    await candidates.get(db, candidate_id)
    for attempt in await attempts.history(db, candidate_id):
        print(f"══ {attempt.stage}, attempt {attempt.number}: {attempt.result or 'running'}")
        for start in range(0, await attempts.log_length(db, attempt.id), 5000):
            print("\n".join(await attempts.log_lines(db, attempt.id, start, 5000)))
