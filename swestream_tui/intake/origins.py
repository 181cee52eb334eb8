"""Bringing a source's repository into the workspace."""

import asyncio
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from swestream_tui.domain.candidate import Repository
from swestream_tui.domain.errors import InputError, Trouble
from swestream_tui.settings import Settings
from swestream_tui.sources import address, spec, submodules
from swestream_tui.sources.clones import Clone
from swestream_tui.sources.github import pulls
from swestream_tui.sources.github.access import GitHub
from swestream_tui.sources.github.token import git_environment
from swestream_tui.sources.languages import require_supported
from swestream_tui.sources.mirror import Mirror
from swestream_tui.sources.remotes import Remote, Unreachable
from swestream_tui.store import intake, runs
from swestream_tui.store.database import Database
from swestream_tui.workspace import Workspace


@dataclass(frozen=True)
class Origin:
    """A repository whose mirror is up to date."""

    repo: str
    mirror: Mirror
    head: str
    remote: Remote
    github_name: str | None = None
    """Its name in the API, if the API is to be asked."""


class Origins:
    """Registers repositories, and makes or updates their mirrors."""

    def __init__(self, db: Database, workspace: Workspace, settings: Settings, show: Callable[[str], None]) -> None:
        self._db = db
        self._workspace = workspace
        self._settings = settings.github
        self._show = show
        self._answering: set[str] = set()
        self.github = GitHub(settings.github, self.say)

    async def say(self, message: str) -> None:
        async with self._db.transaction() as tx:
            await runs.record(tx, "source", message)

    async def local(self, path: Path, enrich: bool) -> Origin:
        if not path.exists():
            raise Unreachable(f"{path} does not exist any more.")  # Its disk may be mounted again.
        clone = await asyncio.to_thread(Clone.at, path)
        repository, url = await asyncio.to_thread(lambda: (clone.repository, clone.origin))
        if repository.name.startswith("local/"):
            await self._follow_move(clone)
        host = (address.split_url(url) or ("", []))[0]
        if enrich and host != self._settings.host:
            await self.say(f"{path} has no origin on {self._settings.host}, so it is read from git alone")
        return await self._open(repository, ask=enrich and host == self._settings.host)

    async def remote(self, source: spec.Source, ask: bool = True) -> Origin:
        url = source.location
        name = source.github_name or address.hosted_name(url) or address.local_name(url.rpartition("/")[2])
        return await self._open(Repository(name, url), ask and source.github_name is not None)

    async def _follow_move(self, clone: Clone) -> None:
        """Lets a clone with no origin keep its name after a move, so that its tasks stay on one side of the split."""
        for known in await intake.unhosted(self._db):
            is_gone = known.location.startswith("/") and not await asyncio.to_thread(os.path.exists, known.location)
            if is_gone and await asyncio.to_thread(clone.continues, Mirror(self._workspace.mirror(known.name))):
                await intake.relocate(self._db, known.name, str(clone.git.path))
                return

    async def _open(self, repository: Repository, ask: bool) -> Origin:
        asked = repository.name
        remote = Remote(repository.location, lambda said: self._show(f"fetching {asked}: {said}"))
        hosted = await self._find(repository) if ask else None
        if hosted and not await intake.known_name(self._db, asked):
            repository = replace(repository, name=hosted)
        if hosted and self.github.client:  # GitHub Enterprise may want the token for a public repository too.
            remote = replace(remote, env=git_environment(self._settings.url, self.github.client.token))
        repo = (await intake.register(self._db, repository)).name
        mirror = Mirror(self._workspace.mirror(repo))
        is_new = not mirror.path.exists()
        try:
            head = await self._copy(remote, mirror)
            await asyncio.to_thread(submodules.note_source, mirror, remote.url)
            await asyncio.to_thread(lambda: require_supported(asked, mirror.snapshot(head).paths))
        except (InputError, Trouble, OSError):
            if is_new and await intake.forget_if_unused(self._db, repo):
                await asyncio.to_thread(shutil.rmtree, mirror.path, ignore_errors=True)
            raise
        return Origin(repo, mirror, head, remote, hosted)

    async def _find(self, repository: Repository) -> str | None:
        """The repository's name on GitHub. A clone or an SSH address that GitHub does not know is read from git."""
        try:
            return await self.github.ask(lambda client: pulls.find_repository(client, repository.name))
        except InputError as error:
            if repository.location.startswith(("http://", "https://")):
                raise
            await self.say(f"{error} It is read from git alone.")
            return None

    async def _copy(self, remote: Remote, mirror: Mirror) -> str:
        """Updates the mirror and returns its tip. An outage of a host that has answered before is waited out here."""
        host = (address.split_url(remote.url) or ("", []))[0]
        backoff, patience = 1.0, self._settings.patience_minutes * 60
        while True:
            try:
                head = await remote.copy_to(mirror)
            except Unreachable as error:
                if host not in self._answering or backoff > patience:
                    self._answering.discard(host)
                    raise
                self._show(f"{host} cannot be reached; trying again")
                await self.say(f"{error} Trying again in {backoff:.0f} s.")
                await asyncio.sleep(backoff)
                backoff, patience = min(backoff * 2, 120), patience - backoff
            else:
                self._answering.add(host)
                return head
