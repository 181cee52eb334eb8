"""Reading one source into the store."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from swestream_tui.domain.candidate import State
from swestream_tui.domain.errors import InputError, Trouble
from swestream_tui.domain.found import Found
from swestream_tui.domain.reading import Cursor, SourceFilters, SourceRequest
from swestream_tui.domain.text import count, one_line
from swestream_tui.intake.judging import judge_each
from swestream_tui.intake.origins import Origin, Origins
from swestream_tui.settings import Settings
from swestream_tui.sources import rows, spec
from swestream_tui.sources.github import pulls
from swestream_tui.sources.history import Landing
from swestream_tui.sources.remotes import Unreachable
from swestream_tui.sources.selection import Selector
from swestream_tui.sources.walk import Walk, landings_from
from swestream_tui.store import discussions, intake, published, requests, runs
from swestream_tui.store.database import Database
from swestream_tui.workers import compute
from swestream_tui.workspace import Workspace

_BATCH = 300
_LONGEST_WAIT = 900


class SourceReader:
    """Reads one source at a time. With `dry` it never pauses for the stages to catch up, because none is running."""

    def __init__(
        self, db: Database, workspace: Workspace, settings: Settings, wake: Callable[[], None], dry: bool = False
    ) -> None:
        self._db = db
        self._settings = settings
        self._wake = wake
        self._dry = dry
        self._origins = Origins(db, workspace, settings, self._show)
        self._doing = ""
        self._new = 0
        self._postponed: set[str] = set()
        self.failures: dict[str, list[str]] = {}
        """What went wrong in the latest reading of each source."""

    @property
    def doing(self) -> str:
        client = self._origins.github.client
        return (client.waiting if client else "") or self._doing

    async def close(self) -> None:
        await self._origins.github.close()

    async def serve(self, request: SourceRequest) -> None:
        """Reads a source as far as it is needed. If it fails, that is recorded and the others go on."""
        self._new = 0
        self._show(f"reading {request.spec}")
        # A source that an earlier run postponed is tried again, but was that run's failure.
        counts = not request.failures or request.spec in self.failures
        self.failures.pop(request.spec, None)
        try:
            if (summary := await self._read(request)) is not None:
                await requests.finish(self._db, request, summary)
        except InputError as error:
            await requests.finish(self._db, request, self._failed(request, str(error)), failed=True)
        except (Trouble, OSError) as error:
            cause = str(error) if isinstance(error, Unreachable) else f"Cannot read {request.spec}: {error}"
            message = self._failed(request, cause) if counts else one_line(cause, 600)
            await self._postpone(request, message)
        self._show("")

    async def _postpone(self, request: SourceRequest, message: str) -> None:
        if self._dry:
            await self._record_error(message)
            return
        if request.spec not in self._postponed:
            self._postponed.add(request.spec)
            await self._origins.say(f"{message.rstrip('.')}. It will be tried again.")
        wait = min(self._settings.engine.retry_seconds * 2 ** min(request.failures, 20), _LONGEST_WAIT)
        await requests.postpone(self._db, request, message, wait)

    def _show(self, doing: str) -> None:
        self._doing = doing

    def _failed(self, request: SourceRequest, message: str) -> str:
        """Notes a failure for the end of the run, and returns it as one line."""
        failures = self.failures.setdefault(request.spec, [])
        if (line := one_line(message, 600)) not in failures:
            failures.append(line)
        return line

    async def _read(self, request: SourceRequest) -> str | None:
        """Returns a summary for the user, or None if the rest of the source is left for later."""
        if request.spec.startswith(spec.ROWS):
            return await self._read_rows(Path(request.spec.removeprefix(spec.ROWS)), request)
        if request.spec.startswith("/"):
            return await self._read_history(
                await self._origins.local(Path(request.spec), request.filters.github), request
            )
        source = spec.parse_url(request.spec, self._settings.github)
        origin = await self._origins.remote(source)
        return await (self._read_pull(origin, source.pull) if source.pull else self._read_history(origin, request))

    async def _read_history(self, origin: Origin, request: SourceRequest) -> str | None:
        cursor = request.cursor or Cursor(origin.head)
        while not cursor.complete or cursor.tip != origin.head:
            cursor = await self._walk(origin, request, Cursor(origin.head, cursor.tip) if cursor.complete else cursor)
            if not cursor.complete:
                return None
        if request.cursor and request.cursor.complete and not self._new:
            return ""
        return (
            f"{origin.repo}: looked at {count(self._new, 'new change')}; {cursor.passed:,} passed the selection rules"
        )

    async def _walk(self, origin: Origin, request: SourceRequest, cursor: Cursor) -> Cursor:
        """Reads on from the cursor. With GitHub it stops at a full backlog, to save requests that may not be needed."""
        newest, filters = request.newest, request.filters
        walk = Walk(landings_from(origin.mirror.git, cursor, filters), self._origins.github, origin.github_name)
        selector = Selector(origin.mirror, origin.repo, self._settings, bool(newest), cursor.undone)
        while not cursor.complete:
            wanted = newest and newest - cursor.passed
            if landings := await walk.take(min(_BATCH, 20 + 3 * wanted) if wanted else _BATCH):
                judged, selector = await self._judge(selector, origin.repo, landings)
                batch = [found for found in judged if filters.admits(found.candidate.merged_at)]
                passed = cursor.passed + await self._store(origin.repo, walk, batch, wanted)
                cursor = replace(cursor, after=landings[-1].on_branch[-1].sha, passed=passed, undone=selector.undone)
            cursor = replace(cursor, complete=not landings or cursor.passed == newest)
            async with self._db.transaction() as tx:
                await requests.save_cursor(tx, request, origin.repo, cursor)
            lazy = origin.github_name and not (newest or self._dry)
            if lazy and await requests.waiting(self._db, origin.repo) >= self._settings.source.backlog:
                break
        return cursor

    async def _judge(self, selector: Selector, repo: str, landings: list[Landing]) -> tuple[list[Found], Selector]:
        """Applies the selection rules. A change that cannot be read is named and left for a later reading."""
        judged, unreadable, selector = await compute(judge_each, selector, landings)
        for commit, cause in unreadable.items():
            await self._origins.say(one_line(f"Left out {commit[:10]} of {repo}: {cause}", 600))
        return judged, selector

    async def _record_error(self, message: str) -> None:
        async with self._db.transaction() as tx:
            await runs.record(tx, "error", message)

    async def _store(self, repo: str, walk: Walk, batch: list[Found], wanted: int | None) -> int:
        """Stores changes until `wanted` have passed, and returns how many did. Duplicates may make it take rounds."""
        total = 0
        while batch and total != wanted:
            passes = list(accumulate((found.candidate.state is State.WAITING for found in batch), initial=total))
            end = passes.index(wanted) if wanted and wanted in passes else len(batch)
            part, batch = batch[:end], batch[end:]
            if not self._dry:
                commits = [found.candidate.merge_commit for found in part]
                part = await walk.discuss(part, await discussions.discussed(self._db, repo, commits))
            async with self._db.transaction() as tx:
                part = await intake.without_forked(tx, repo, part)
                passed, new = await intake.add(tx, repo, part, wanted and wanted - total)
            total += passed
            self._count(repo, new)
        return total

    def _count(self, repo: str, new: int) -> None:
        self._new += new
        self._show(f"reading {repo}: {count(self._new, 'new change')}")
        self._wake()

    async def _read_pull(self, origin: Origin, number: int) -> str:
        github, name = self._origins.github, origin.github_name
        merge = await github.ask(lambda client: pulls.find_merge_commit(client, name, number)) if name else None
        tip = await origin.remote.require(origin.mirror, merge) if merge else origin.head
        landings = landings_from(origin.mirror.git, Cursor(tip), SourceFilters())
        walk = Walk(landings if merge else (each for each in landings if each.number == number), github, name)
        if not (taken := await walk.take(20 if merge else 1)):
            raise InputError(f"No commit on the default branch of {origin.repo} names pull request #{number}.")
        selector = Selector(origin.mirror, origin.repo, self._settings, thorough=True, undone={})
        judged, _ = await self._judge(selector, origin.repo, [replace(taken[0], number=number)])
        if not judged:
            raise InputError(f"{origin.repo}#{number} cannot be read.")
        [found] = judged
        await self._store(origin.repo, walk, [found], None)
        return f"{origin.repo}#{number}: {found.candidate.reason or 'it passed the selection rules'}"

    async def _read_rows(self, path: Path, request: SourceRequest) -> str:
        """A row that is at fault is named and left out. After an outage the file is read again later."""
        outage: Exception | None = None
        origins: dict[str, Origin | None] = {}
        chosen = rows.chosen_rows(path, request.newest, request.filters)
        while row := await asyncio.to_thread(next, chosen, None):
            if isinstance(row, InputError):
                await self._record_error(self._failed(request, str(row)))
                continue
            try:
                if row.repo not in origins:
                    origins[row.repo] = None  # If it cannot be fetched, that is said once and its rows are passed over.
                    source = spec.Source(f"{self._settings.github.url}/{row.repo}", row.repo)
                    origins[row.repo] = await self._origins.remote(source, ask=False)
                if origin := origins[row.repo]:
                    await self._store_row(origin, row)
            except (Trouble, OSError) as error:
                outage = error
            except InputError as error:
                lost = row.instance_id if origins[row.repo] else f"the rows of {row.repo}"
                await self._record_error(self._failed(request, f"Left out {lost}: {error}"))
        if outage:
            raise outage
        return f"{path}: {count(self._new, 'new row')}"

    async def _store_row(self, origin: Origin, row: rows.Row) -> None:
        base = await origin.remote.require(origin.mirror, row.base_commit)
        found = await asyncio.to_thread(rows.commit_row, origin.mirror, origin.repo, row, base)
        async with self._db.transaction() as tx:
            if await published.is_taken(tx, found.candidate):
                raise InputError("another change in this workspace has that id; use a workspace of its own.")
            _, new = await intake.add(tx, origin.repo, [found], None)
            await published.save(tx, row.instance_id, row.labels)
        self._count(origin.repo, new)
