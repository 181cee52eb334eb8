"""`swestream find`."""

import re
import sys
from datetime import date
from typing import Annotated

import typer

from swestream_tui.cli.app import SetOption, WorkspaceOption, app
from swestream_tui.cli.commands.run import day_option
from swestream_tui.cli.invocation import Invocation, interruptible
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.text import count, one_line
from swestream_tui.settings.sources import GitHubSettings


@app.command()
def find(
    context: typer.Context,
    language: Annotated[str, typer.Option(help="GitHub's name for the main language.")] = "python",
    min_stars: Annotated[int, typer.Option(min=0, max=10**7, help="The fewest stars.")] = 100,
    licence: Annotated[
        list[str] | None, typer.Option("--licence", "--license", help="An SPDX id, such as MIT. May be repeated.")
    ] = None,
    active_since: Annotated[date | None, day_option("Only repositories with a push on or after this day.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="The N with the most stars.")] = None,
    workspace: WorkspaceOption = None,
    flags: SetOption = None,
) -> None:
    """Search GitHub for repositories, and print a CSV list that `swestream run` takes."""
    licences = [name for given in licence or () for name in given.replace(",", " ").split()]
    for word in (language, *licences):
        if not re.fullmatch(r"[-+#.\w]+", word):
            raise InputError(f"{word!r} is not the name of a language or a licence.")
    words = [f"language:{language}", *(f"license:{name.lower()}" for name in licences), "archived:false"]
    words += [f"pushed:>={active_since}"] if active_since else []
    interruptible(_print(Invocation.of(context, workspace, flags).settings.github, " ".join(words), min_stars, limit))


async def _print(settings: GitHubSettings, qualifiers: str, min_stars: int, limit: int | None) -> None:
    from swestream_tui.sources.github.client import Client
    from swestream_tui.sources.github.search import search
    from swestream_tui.sources.github.token import find_token

    if not (token := find_token(settings.host)):
        raise InputError("Searching GitHub needs a token. Set GITHUB_TOKEN, or run `gh auth login`.")
    client = Client(settings, token, _say)
    found = 0
    try:
        async for match in search(client, qualifiers, min_stars, limit):
            if not found:
                print("repo,stars,licence,pushed")
            print(one_line(f"{match.name},{match.stars},{match.licence},{match.pushed}"), flush=True)
            found += 1
    finally:
        await client.close()
    await _say(f"found {count(found, 'result')}")


async def _say(message: str) -> None:
    print(f"swestream: {message}", file=sys.stderr)
