"""Records a release's workspace in tests/store/formats, with what that release printed and exported from it.

    RELEASE/.venv/bin/python tests/store/make_format.py

The workspace is the sample after decisions by a person and two rollouts, with one candidate left in mid-pipeline.
"""

import asyncio
import json
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from swestream_tui.store import decisions
from swestream_tui.store.database import open_database

sys.path.append(str(Path(__file__).parents[2]))
from tests.store.outputs import outputs_of
from tests.support.cli import Cli
from tests.support.model import ModelServer, bash, says

ZERO, DAYS, THIN = "sample__timespans-2", "sample__timespans-6", "sample__timespans-34c175e57c"
TEXT = "A duration in upper case, such as `parse('2H')`, is refused. It should give the same seconds as in lower case."
SOLVE = """sed -i 's/return text$/return text or "{}"/' timespans/__init__.py"""


async def rewrite(database):
    async with open_database(database) as db:
        await decisions.edit_statement(db, THIN, TEXT)


def fill(cli):
    cli("run", "--sample", "--headless")
    asyncio.run(rewrite(cli.workspace / "swestream.db"))
    cli("run", "--headless")
    cli("review", THIN, "--accept", "--note", "clear enough")
    cli("review", "sample__timespans-3", "--reject", "--note", "nothing to learn")
    with ModelServer([bash(SOLVE.format("0")), says("Wrong."), bash(SOLVE.format("0s")), says("Right.")]) as server:
        cli("rollout", ZERO, "--model", "solver", "--base-url", server.url)
    cli("retry", DAYS, "--from", "validate")


def main():
    with tempfile.TemporaryDirectory() as folder:
        cli = Cli(Path(folder, "workspace"))
        fill(cli)
        with closing(sqlite3.connect(cli.workspace / "swestream.db")) as db:
            [version] = db.execute("PRAGMA user_version").fetchone()
            dump = "\n".join([*db.iterdump(), f"PRAGMA user_version = {version};\n"])
        outputs = json.dumps(outputs_of(cli, Path(folder)), indent=1) + "\n"
        for suffix, text in (("sql", dump), ("json", outputs)):
            target = Path(__file__).parent / "formats" / f"{version}.{suffix}"
            target.write_text(text.replace(str(cli.workspace), "/workspace"), encoding="utf-8")


if __name__ == "__main__":
    main()
