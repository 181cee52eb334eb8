"""`swestream review`: a person decides on a task, or mends it."""

from pathlib import Path
from typing import Annotated

import typer

from swestream_tui.cli.app import WorkspaceOption, app
from swestream_tui.cli.invocation import Invocation
from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.text import one_line, plain
from swestream_tui.store import candidates, decisions, records
from swestream_tui.store.database import Database

LONGEST_STATEMENT = 1_000_000
"""In characters."""
_CHECKED_AGAIN = "A running engine, or the next `swestream run`, checks it again."


@app.command(rich_help_panel="Steer")
def review(
    context: typer.Context,
    ids: Annotated[list[str], typer.Argument(metavar="ID...")],
    accept: Annotated[bool, typer.Option("--accept", help="Accept a validated task.")] = False,
    reject: Annotated[bool, typer.Option("--reject", help="Reject it.")] = False,
    send_back: Annotated[StageName | None, typer.Option(help="Have this stage revise it.")] = None,
    drop_test: Annotated[str | None, typer.Option(metavar="TEST", help="Take this test out of its lists.")] = None,
    statement: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Replace its statement with this text.")
    ] = None,
    add_example: Annotated[
        str | None, typer.Option(metavar="TEST", help="Add the example of this F2P test to its statement.")
    ] = None,
    example: Annotated[Path | None, typer.Option(metavar="FILE", help="With --add-example: your own code.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the latest decision or edit.")] = False,
    tag: Annotated[list[str] | None, typer.Option("--tag", metavar="TAG", help="Give it this tag.")] = None,
    untag: Annotated[list[str] | None, typer.Option(metavar="TAG", help="Take this tag away.")] = None,
    note: Annotated[str, typer.Option(help="Stored with the decision; a stage sent back to receives it.")] = "",
    workspace: WorkspaceOption = None,
) -> None:
    """Decide on tasks, mend one or tag them. A person's decision wins over the automatic one."""
    mends = (drop_test is not None, statement, add_example is not None)
    decided = sum(map(bool, (accept, reject, send_back, undo, *mends)))
    if decided > 1 or not (decided or tag or untag):
        raise InputError(
            "Give exactly one of --accept, --reject, --send-back, --drop-test, --statement, --add-example and --undo,"
            " or a --tag."
        )
    if any(mends) and len(ids) > 1:
        raise InputError("--drop-test, --statement and --add-example mend one task at a time.")
    if example and add_example is None:
        raise InputError("--example needs --add-example, to say which test it is for.")

    async def act(db: Database, candidate_id: str) -> None:
        for names, present in ((tag, True), (untag, False)):
            for name in names or ():
                await decisions.tag(db, candidate_id, name, present)
                print(f"{'Tagged' if present else 'Untagged'} {candidate_id}: {name}")
        if accept or reject:
            await (decisions.accept if accept else decisions.reject)(db, candidate_id, note)
            print(f"{'Accepted' if accept else 'Rejected'} {candidate_id}.")
        elif send_back:
            await decisions.send_back(db, candidate_id, send_back, note)
            print(f"Sent {candidate_id} back to {send_back}.")
        elif drop_test is not None:
            await decisions.drop_test(db, candidate_id, drop_test, note)
            print(f"Dropped {one_line(drop_test)} from {candidate_id}. {_CHECKED_AGAIN}")
        elif statement:
            await decisions.edit_statement(db, candidate_id, _read(statement), note)
            print(f"Saved the statement of {candidate_id}. {_CHECKED_AGAIN}")
        elif add_example is not None:
            text = await _with_example(db, candidate_id, add_example, _read(example) if example else "")
            await decisions.edit_statement(db, candidate_id, text, note)
            print(f"Added an example to the statement of {candidate_id}. {_CHECKED_AGAIN}")
        elif undo:
            await decisions.undo(db, await decisions.latest(db, candidate_id))
            print(f"Undid the latest decision on {candidate_id}.")

    async def act_on_all(db: Database) -> None:
        for candidate_id in ids:
            await candidates.get(db, candidate_id)  # A wrong id changes nothing.
        for candidate_id in dict.fromkeys(ids):
            await act(db, candidate_id)

    Invocation.of(context, workspace).with_database(act_on_all)


async def _with_example(db: Database, candidate_id: str, test: str, given: str) -> str:
    from swestream_tui.statements.additions import example_of, with_example

    task = await records.task(db, candidate_id)
    example = given or example_of(task, test)
    text, _ = with_example(task, task.statement.text, test, example)
    if not example:
        raise InputError(f"No example could be cut from {one_line(test)}. Give one with --example FILE.")
    if example in task.statement.text:
        raise InputError(f"The statement of {candidate_id} has that example already.")
    return text


def _read(path: Path) -> str:
    try:
        with path.expanduser().open(encoding="utf-8-sig") as file:
            text = file.read(LONGEST_STATEMENT + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    if len(text) > LONGEST_STATEMENT:
        raise InputError(f"{path} is longer than a statement may be, which is {LONGEST_STATEMENT:,} characters.")
    return plain(text).strip()
