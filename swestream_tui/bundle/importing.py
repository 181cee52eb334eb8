"""Merging bundles into a workspace.

Everything is checked first. Then git objects and images are added, which changes no task, and last comes one
transaction. So an import that fails or is killed leaves the tasks as they were.
"""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from swestream_tui.bundle import images, repos
from swestream_tui.bundle.format import INDEX, history_file, repo_file
from swestream_tui.bundle.reader import Bundle
from swestream_tui.bundle.vetting import read_history, read_repo
from swestream_tui.domain.errors import Fatal, Trouble
from swestream_tui.domain.text import count, first_few
from swestream_tui.runtime import open_runtime
from swestream_tui.sandbox.images import Images
from swestream_tui.sources.git import GitFailed
from swestream_tui.sources.mirror import Mirror
from swestream_tui.store import imports, intake, runs
from swestream_tui.store.database import Database, Reader, Transaction
from swestream_tui.store.imports import Effect
from swestream_tui.workspace import Workspace

Say = Callable[[str], None]


@dataclass
class ImportSummary:
    effects: Counter[Effect] = field(default_factory=Counter)
    rollouts: int = 0
    kept: list[str] = field(default_factory=list)
    """The ids of the candidates of which this workspace keeps a different version."""
    conflicts: list[str] = field(default_factory=list)
    imageless: int = 0
    """How many tasks' images could not be loaded."""
    why_imageless: str = ""

    def lines(self) -> Iterator[str]:
        effects = "".join(f", {self.effects[each]:,} {each}" for each in Effect if self.effects[each])
        yield f"Read {count(self.effects.total(), 'task')}{effects}. Added {count(self.rollouts, 'rollout')}."
        if self.kept:
            yield f"This workspace keeps its own version of {', '.join(first_few(self.kept, 5))}."
        yield from self.conflicts
        if self.imageless:
            yield (
                f"No image was loaded for {count(self.imageless, 'task')}: {self.why_imageless.rstrip('.')}."
                " Each is built and proved again when it is first needed."
            )


def open_bundles(paths: Sequence[Path], say: Say) -> list[Bundle]:
    """Checks every byte and every name of each bundle. It blocks."""
    bundles = [Bundle(path.expanduser().resolve()) for path in paths]
    for bundle in bundles:
        say(f"checking {bundle.path}")
        bundle.check(bundle.files)
        for name in bundle.names("repos"):
            read_repo(bundle, name)
        for name in bundle.names("tasks"):
            if history_file(name) not in bundle.files:
                raise bundle.damaged(INDEX, f"does not list {history_file(name)}")
        for name in bundle.names("histories"):
            read_history(bundle, name)
    return bundles


async def import_bundles(db: Database, workspace: Workspace, bundles: Sequence[Bundle], say: Say) -> ImportSummary:
    summary, names = ImportSummary(), _RepoNames()
    for bundle in bundles:
        for name in bundle.names("repos"):
            mirror = Mirror(workspace.mirror(await names.here(db, name)))
            try:
                await asyncio.to_thread(
                    repos.unpack, mirror, read_repo(bundle, name), bundle.path / repo_file(name, "pack")
                )
            except GitFailed as error:
                raise Fatal(f"The history of {name} in {bundle.path} cannot be stored: {error}.") from error
    await _load_images(bundles, workspace, summary, say)
    async with db.transaction() as tx:
        for bundle in bundles:
            await _merge(tx, bundle, names, summary)
        if summary.effects[Effect.ADDED] or summary.effects[Effect.UPDATED] or summary.rollouts:
            await runs.record(tx, "command", f"import: {next(summary.lines())}")
    return summary


class _RepoNames:
    """Gives each repository one spelling, since hosts ignore the case of a name."""

    def __init__(self) -> None:
        self._spellings: dict[str, str] = {}

    async def here(self, db: Reader, name: str) -> str:
        if name.lower() not in self._spellings:
            self._spellings[name.lower()] = await intake.known_name(db, name) or name
        return self._spellings[name.lower()]


async def _merge(tx: Transaction, bundle: Bundle, names: _RepoNames, summary: ImportSummary) -> None:
    urls = {name: read_repo(bundle, name).url for name in bundle.names("repos")}
    for name in bundle.names("histories"):
        history = read_history(bundle, name)
        theirs = history.record.candidate
        repo = await names.here(tx, theirs.repo)
        await tx.run("INSERT OR IGNORE INTO repos (name, location) VALUES (?, ?)", (repo, urls.get(theirs.repo, "")))
        history = replace(history, record=replace(history.record, candidate=replace(theirs, repo=repo)))
        with bundle.reading(file := history_file(name)):  # A number or a text may be one that SQLite cannot hold.
            merged = await imports.merge(tx, history, bundle.files[file].sha256)
        summary.effects[merged.effect] += 1
        summary.rollouts += merged.rollouts
        if merged.conflict:
            summary.conflicts.append(merged.conflict)
        elif merged.effect is Effect.KEPT:
            summary.kept.append(merged.id)


async def _load_images(bundles: Sequence[Bundle], workspace: Workspace, summary: ImportSummary, say: Say) -> None:
    """An image can be built again, so one that cannot be had does not stop the import. A damaged one does."""
    async with AsyncExitStack() as stack:
        try:
            runtime = await stack.enter_async_context(open_runtime(owner=workspace.key))
        except (Fatal, Trouble) as error:
            summary.imageless = sum(1 for bundle in bundles for _ in bundle.names("tasks"))
            summary.why_imageless = str(error)
            return
        for bundle in bundles:
            for name in bundle.names("tasks"):
                try:
                    await _load_image(runtime.images, bundle, name, say)
                except (Fatal, Trouble) as error:
                    summary.imageless, summary.why_imageless = summary.imageless + 1, str(error)


async def _load_image(store: Images, bundle: Bundle, name: str, say: Say) -> None:
    """If another build has the task's name for its image, that one keeps it, and the task is proved in it on use."""
    task = bundle.task(name)
    if await store.exists(task.spec.image):
        return
    say(f"loading the image of {name}")
    loaded_as = await images.load(store, bundle, task)
    await store.tag(task.spec.image_id, task.spec.image)
    if loaded_as:
        await store.untag(loaded_as)
