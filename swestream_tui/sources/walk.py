"""A walk through a history, in batches, with what GitHub adds to it."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from swestream_tui.domain.found import Found
from swestream_tui.domain.reading import Cursor, SourceFilters
from swestream_tui.sources import history, messages
from swestream_tui.sources.git import Git
from swestream_tui.sources.github import pulls
from swestream_tui.sources.github.access import GitHub
from swestream_tui.sources.github.discussion import discussions
from swestream_tui.sources.github.pulls import Pull
from swestream_tui.sources.history import Landing


def landings_from(git: Git, cursor: Cursor, filters: SourceFilters) -> Iterator[Landing]:
    """The changes after the cursor that are within the dates, and every revert, whatever its date."""
    commits = history.log(git, f"{cursor.floor}..{cursor.tip}" if cursor.floor else cursor.tip)
    landings = history.landings(commits, cursor.tip)
    if cursor.after:
        next((landing for landing in landings if landing.head.sha == cursor.after), None)
    for landing in landings:
        reverts = messages.is_revert(landing.title) or any(messages.reverted(each.message) for each in landing.commits)
        if reverts or filters.admits(landing.head.committed_at):
            yield landing


class Walk:
    """Git says what landed, in order. GitHub, if `name` is given, says which commits are one pull request."""

    def __init__(self, landings: Iterator[Landing], github: GitHub, name: str | None) -> None:
        self._landings = landings
        self._github = github
        self._name = name
        self._untaken: list[Landing] = []
        self._pulls: dict[str, list[Pull]] = {}
        self._batch: dict[str, tuple[Landing, Pull | None]] = {}

    async def take(self, size: int) -> list[Landing]:
        """About `size` changes, or none at the end."""
        while True:
            fresh = await asyncio.to_thread(lambda: list(islice(self._landings, size)))
            await self._identify(fresh)
            self._untaken += fresh
            joined = pulls.join(self._untaken, self._pulls)
            # The last one may be a rebased series that goes on in the commits to come.
            if len(fresh) == size and joined[-1][1]:
                joined.pop()
            if joined or not fresh:
                break
        taken = {commit.sha for landing, _ in joined for commit in landing.on_branch}
        self._untaken = [landing for landing in self._untaken if landing.head.sha not in taken]
        self._pulls = {commit: found for commit, found in self._pulls.items() if commit not in taken}
        self._batch = {landing.head.sha: (landing, pull) for landing, pull in joined}
        return [landing for landing, _ in joined]

    async def discuss(self, batch: Sequence[Found], known: set[str]) -> list[Found]:
        """Adds the text of issues and pull requests to the latest batch's changes, except those in `known`."""
        commits = [found.candidate.merge_commit for found in batch if found.fingerprint]
        changes = [self._batch[commit] for commit in commits if commit not in known]
        if not (name := self._name):
            return list(batch)
        answers = await self._github.ask(lambda client: discussions(client, name, changes)) or ()
        texts = {landing.head.sha: passages for (landing, _), passages in zip(changes, answers, strict=False)}
        return [replace(found, discussion=texts.get(found.candidate.merge_commit, ())) for found in batch]

    async def _identify(self, landings: Sequence[Landing]) -> None:
        commits = [landing.head.sha for landing in landings if landing.base and not landing.sync]
        if name := self._name:
            self._pulls |= await self._github.ask(lambda client: pulls.pulls_behind(client, name, commits)) or {}
