"""Which tasks are chosen, each with the verdicts that it rests on."""

import difflib
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from swestream_tui import ecosystems
from swestream_tui.domain.candidate import State
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.recipe import PERSON, RULES
from swestream_tui.domain.review import Review
from swestream_tui.domain.rollout import Rollout, basis_of
from swestream_tui.domain.task import Task
from swestream_tui.domain.text import digest
from swestream_tui.export.request import TaskFilters
from swestream_tui.settings import Settings
from swestream_tui.settings.rollout import SplitSettings
from swestream_tui.store import candidates, decisions, rollouts
from swestream_tui.store.database import Database
from swestream_tui.store.decisions import Decision
from swestream_tui.workspace import Workspace


@dataclass(frozen=True)
class FinishedTask:
    task: Task
    review: Review
    labels: dict[str, str]
    decision: Decision | None
    split: str
    location: str
    """Where its repository was read from."""
    image: str
    """The name under which the export's readers find the image."""

    @property
    def id(self) -> str:
        return self.task.candidate.id

    @property
    def held(self) -> bool:
        return self.task.candidate.state is State.HELD

    @property
    def reviewer(self) -> str:
        return PERSON if self.decision else self.review.author

    @property
    def strength(self) -> str:
        measured = self.task.evidence and self.task.evidence.strength
        return "unmeasured" if not measured else "weak" if measured.unnoticed else "strong"

    @property
    def flagged(self) -> bool:
        return any(finding.check == "verify" for finding in self.review.failed) and not self.decision


@dataclass(frozen=True)
class Catalogue:
    db: Database
    workspace: Workspace
    settings: Settings
    filters: TaskFilters = field(default_factory=TaskFilters)
    left_out: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Ids by cause, apart from what the filters leave out."""

    async def check(self) -> None:
        """Refuses a misspelt filter, which would otherwise just choose nothing."""
        filters, repos = self.filters, await self._locations()
        reviewers = await self.db.rows("SELECT DISTINCT model FROM model_calls") if filters.reviewers else []
        _require("--language", filters.languages, sorted(set(ecosystems.languages().values())))
        _require("--repo", filters.repos, repos)
        _require("--provenance", filters.provenance, ("original", "augmented"))
        _require("--reviewer", filters.reviewers, (RULES, PERSON, "model", *(row[0] for row in reviewers)))
        _require("--strength", filters.strength, ("strong", "weak", "unmeasured"))
        _require("--split", filters.split, ("train", "test"))
        _require("split.test_repos", self.settings.split.test_repos, repos)
        for name in filters.ids:
            candidate = await candidates.get(self.db, name)
            if not candidate.validated or candidate.state not in (State.ACCEPTED, State.HELD):
                raise InputError(f"{name} is not a finished task: it is {candidate.state} at {candidate.stage}.")

    async def entries(self, since: float = 0) -> AsyncIterator[FinishedTask]:
        """By id, so that the order does not depend on how the run went."""
        filters, locations = self.filters, await self._locations()
        rows = await self.db.rows(
            "SELECT id, repo, language FROM candidates"
            " WHERE validated AND state IN ('accepted', 'held') AND updated_at >= ? ORDER BY id",
            (since,),
        )
        samples = {repo for repo, place in locations.items() if Path(place).parent == self.workspace.path / "sample"}
        without_sample = len(locations) > len(samples) and not (filters.ids or filters.repos)
        for name, repo, language in rows:
            if not (_has(filters.ids, name) and _has(filters.repos, repo) and _has(filters.languages, language)):
                continue
            if (entry := await self._entry(name, locations[repo])) is None:
                self.left_out["with no statement yet"].append(name)
            elif not _matches(entry, filters):
                continue
            elif entry.flagged:
                self.left_out["flagged by `swestream verify`"].append(name)
            elif self.settings.exclude.cause(entry.task.candidate, entry.task.change.licence):
                self.left_out["by the exclude settings"].append(name)
            elif without_sample and repo in samples:
                self.left_out["from the sample (--repo names it)"].append(name)
            elif entry.held and not filters.include_held:
                self.left_out["held for a person"].append(name)
            else:
                yield entry

    async def rollouts(self, entry: FinishedTask) -> list[Rollout]:
        """Those of the task as it now stands, by model and then by attempt."""
        basis = basis_of(entry.task)
        return [each for each in await rollouts.of_candidate(self.db, entry.id) if each.basis == basis]

    async def _entry(self, name: str, location: str) -> FinishedTask | None:
        candidate, dossier = await candidates.get(self.db, name), await candidates.dossier(self.db, name)
        if (task := Task.of(candidate, dossier)) is None:
            return None
        decision, split = await decisions.standing(self.db, name), split_of(candidate.repo, self.settings.split)
        review = dossier.review or Review(())
        return FinishedTask(task, review, dossier.labels, decision, split, location, task.environment.image)

    async def _locations(self) -> dict[str, str]:
        return {row["name"]: row["location"] for row in await self.db.rows("SELECT name, location FROM repos")}


def split_of(repo: str, settings: SplitSettings) -> str:
    """A repository keeps its side as the workspace grows. The owner is ignored, so that a fork goes with it."""
    name, *named = (each.lower().rpartition("/")[2] for each in (repo, *settings.test_repos))
    held_out = name in named if named else int(digest(name)[:8], 16) < settings.test_share * 16**8
    return "test" if held_out else "train"


def _matches(entry: FinishedTask, filters: TaskFilters) -> bool:
    by_model = entry.reviewer not in (RULES, PERSON)
    return (
        _has(filters.provenance, entry.task.provenance)
        and (_has(filters.reviewers, entry.reviewer) or (by_model and _has(filters.reviewers, "model")))
        and _has(filters.strength, entry.strength)
        and _has(filters.split, entry.split)
    )


def _has(wanted: Collection[str], value: str) -> bool:
    return not wanted or value.lower() in map(str.lower, wanted)


def _require(option: str, wanted: Iterable[str], known: Collection[str]) -> None:
    for value in wanted:
        if value.lower() not in map(str.lower, known):
            close = difflib.get_close_matches(value.lower(), known, n=8, cutoff=0)
            raise InputError(f"{option} cannot be {value!r} in this workspace. Try: {', '.join(close) or 'none'}.")
