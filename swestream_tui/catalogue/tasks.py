"""Choosing among a workspace's finished tasks."""

import asyncio
import difflib
import json
import sqlite3
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from swestream_tui import ecosystems
from swestream_tui.catalogue.filters import TaskFilters
from swestream_tui.catalogue.finished import About, FinishedTask, Split, StrengthClass, about_task
from swestream_tui.domain.assurance import Assurance
from swestream_tui.domain.benchmarks import benchmark_of
from swestream_tui.domain.candidate import State
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.recipe import PERSON, RULES
from swestream_tui.domain.rollout import PassCount, Rollout, Solved, basis_of
from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.domain.spec import TaskSpec
from swestream_tui.domain.task import Provenance, Task
from swestream_tui.settings import Settings
from swestream_tui.sources.mirror import Mirror
from swestream_tui.store import candidates, decisions, records, rollouts
from swestream_tui.store.database import Database
from swestream_tui.workspace import Workspace

_REVIEWERS = (
    "SELECT model FROM model_calls"
    " UNION SELECT json_extract(value, '$.author') FROM parts WHERE name = 'review'"  # Imported tasks bring no calls.
)


class LeftOut(StrEnum):
    """Why a task that the filters choose is not given, in words that follow "Left out 3"."""

    NO_STATEMENT = "with no statement yet"
    FLAGGED = "flagged by `swestream verify`"
    EXCLUDED = "by the exclude settings"
    SAMPLE = "from the sample (--repo names it)"
    HELD = "held for a person"


@dataclass(frozen=True)
class Catalogue:
    """The finished tasks of a workspace that match some filters."""

    db: Database
    workspace: Workspace
    settings: Settings
    filters: TaskFilters = field(default_factory=TaskFilters)
    left_out: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The ids that `tasks` has passed over, by cause."""

    async def check(self) -> None:
        """Refuses a misspelt filter, which would otherwise just choose nothing."""
        filters, repos = self.filters, await self._locations()
        reviewers = await self.db.rows(_REVIEWERS) if filters.reviewers else []
        _require("--language", filters.languages, sorted(set(ecosystems.languages().values())))
        _require("--repo", filters.repos, repos)
        _require("--provenance", filters.provenance, list(Provenance))
        _require("--reviewer", filters.reviewers, (RULES, PERSON, "model", *(row[0] for row in reviewers)))
        _require("--strength", filters.strength, list(StrengthClass))
        _require("--split", filters.split, list(Split))
        _require("--assurance", filters.assurance, list(Assurance))
        _require("--kept-back", filters.kept_back, ("some", "none"))
        _require("--solved", filters.solved, list(Solved))
        _require("--solver", filters.solvers, await rollouts.solvers(self.db))
        _require("split.test_repos", self.settings.split.test_repos, repos)
        for name in filters.ids:
            candidate = await candidates.get(self.db, name)
            if not candidate.validated or candidate.state not in (State.ACCEPTED, State.HELD):
                raise InputError(f"{name} is not a finished task: it is {candidate.state} at {candidate.stage}.")

    async def tasks(self, since: float = 0) -> AsyncIterator[FinishedTask]:
        """The tasks that were finished since a time. They come by id, so the order does not depend on the run."""
        filters, locations = self.filters, await self._locations()
        samples = {repo for repo, place in locations.items() if Path(place).parent == self.workspace.path / "sample"}
        without_sample = len(locations) > len(samples) and not (filters.ids or filters.repos)
        async for name, repo, language in self._finished(since):
            if not (_has(filters.ids, name) and _has(filters.repos, repo) and _has(filters.languages, language)):
                continue
            record = await records.get(self.db, name)
            if (task := Task.of(record.candidate, record.dossier)) is None:
                self.left_out[LeftOut.NO_STATEMENT].append(name)
                continue
            decision, review = await decisions.standing(self.db, name), record.dossier.review
            counts = await rollouts.pass_counts(self.db, name, basis_of(task.spec))
            solved = any(count.passed for count in counts.values())
            about = about_task(task, record.dossier, decision, self.settings.split, solved)
            about = replace(about, pass_counts=json.dumps({model: vars(count) for model, count in counts.items()}))
            finished = FinishedTask(task.spec, about, locations[repo])
            if not (_matches(finished.about, filters) and _is_solved_as_asked(counts, filters)):
                continue
            if review and review.flagged and not decision:
                self.left_out[LeftOut.FLAGGED].append(name)
            elif self.settings.exclude.cause(task.candidate, task.change.licence, self._tree(finished.spec)):
                self.left_out[LeftOut.EXCLUDED].append(name)
            elif without_sample and repo in samples:
                self.left_out[LeftOut.SAMPLE].append(name)
            elif finished.held and not filters.include_held:
                self.left_out[LeftOut.HELD].append(name)
            else:
                yield finished

    async def rollouts(self, task: TaskSpec) -> list[Rollout]:
        """The rollouts of the task as it now stands, by model and then by attempt."""
        basis = basis_of(task)
        return [each for each in await rollouts.of_candidate(self.db, task.id) if each.basis == basis]

    async def rejected_by_people(self) -> list[str]:
        """The ids of the former tasks that a person has rejected, in the chosen repositories and languages."""
        filters, rejected = self.filters, []
        sql = "SELECT id, repo, language FROM candidates WHERE code = 'by_person' AND base_commit != '' ORDER BY id"
        for name, repo, language in await self.db.rows(sql):
            if language and _has(filters.ids, name) and _has(filters.repos, repo) and _has(filters.languages, language):
                decision = await decisions.standing(self.db, name)
                if decision and decision.action is decisions.Action.REJECT:
                    rejected.append(name)
        return rejected

    async def in_benchmark(self, task: TaskSpec) -> bool:
        """Whether the task is from a repository that scores are reported on, or from a fork of one."""
        return bool(await asyncio.to_thread(benchmark_of, task.repo, self._tree(task)))

    async def _finished(self, since: float) -> AsyncIterator[sqlite3.Row]:
        """With a page in memory at a time. The unary + keeps SQLite to the index of ids, so that it never sorts."""
        last = ""
        while page := await self.db.rows(
            "SELECT id, repo, language FROM candidates WHERE id > ? AND +validated"
            " AND +state IN ('accepted', 'held') AND +updated_at >= ? ORDER BY id LIMIT 1000",
            (last, since),
        ):
            for row in page:
                yield row
            last = page[-1]["id"]

    def _tree(self, task: TaskSpec) -> Snapshot:
        return Mirror(self.workspace.mirror(task.repo)).snapshot(task.merge_commit)

    async def _locations(self) -> dict[str, str]:
        return {row["name"]: row["location"] for row in await self.db.rows("SELECT name, location FROM repos")}


def _matches(about: About, filters: TaskFilters) -> bool:
    by_model = about.reviewer not in (RULES, PERSON)
    return (
        _has(filters.provenance, about.provenance)
        and (_has(filters.reviewers, about.reviewer) or (by_model and _has(filters.reviewers, "model")))
        and _has(filters.strength, about.strength)
        and _has(filters.split, about.split)
        and _has(filters.assurance, about.assurance)
        and _has(filters.kept_back, "some" if about.kept_back else "none")
    )


def _is_solved_as_asked(counts: dict[str, PassCount], filters: TaskFilters) -> bool:
    if not (filters.solved or filters.solvers):
        return True
    return any(_has(filters.solvers, model) and _has(filters.solved, count.solved) for model, count in counts.items())


def _has(wanted: Collection[str], value: str) -> bool:
    return not wanted or value.lower() in map(str.lower, wanted)


def _require(option: str, wanted: Iterable[str], known: Collection[str]) -> None:
    for value in wanted:
        if value.lower() not in map(str.lower, known):
            close = difflib.get_close_matches(value.lower(), known, n=8, cutoff=0)
            raise InputError(f"{option} cannot be {value!r} in this workspace. Try: {', '.join(close) or 'none'}.")
