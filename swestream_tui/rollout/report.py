"""Resolve rates, by model and by task. Only attempts at a task as it now stands count."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from swestream_tui.catalogue.tasks import Catalogue
from swestream_tui.domain.rollout import Rollout


@dataclass(frozen=True)
class TaskScore:
    id: str
    model: str
    attempts: int
    """Those that are graded."""
    passed: int
    resolved: bool
    """Whether any attempt passed."""
    resolved_first: bool
    pending: bool
    turns: int
    tokens: int
    cost: float
    detail: str

    @classmethod
    def of(cls, tries: Sequence[Rollout]) -> "TaskScore":
        last = tries[-1]
        return cls(
            last.candidate_id,
            last.model,
            attempts=sum(each.finished for each in tries),
            passed=sum(each.resolved for each in tries),
            resolved=any(each.resolved for each in tries),
            resolved_first=tries[0].resolved,
            pending=not all(each.finished for each in tries),
            turns=sum(each.turns for each in tries),
            tokens=sum(each.tokens_in + each.tokens_out for each in tries),
            cost=sum(each.cost for each in tries),
            detail=last.detail if last.finished else f"{last.state}: {last.detail}".removesuffix(": "),
        )


@dataclass(frozen=True)
class ModelScore:
    model: str
    tasks: int
    """Those with a graded attempt."""
    resolved_first: int
    resolved: int
    pending: int
    attempts: int
    tokens: int
    cost: float

    @classmethod
    def of(cls, scores: Sequence[TaskScore]) -> "ModelScore":
        return cls(
            scores[0].model,
            tasks=sum(each.attempts > 0 for each in scores),
            resolved_first=sum(each.resolved_first for each in scores),
            resolved=sum(each.resolved for each in scores),
            pending=sum(each.pending for each in scores),
            attempts=sum(each.attempts for each in scores),
            tokens=sum(each.tokens for each in scores),
            cost=sum(each.cost for each in scores),
        )


@dataclass(frozen=True)
class Report:
    models: list[ModelScore]
    tasks: list[TaskScore]


async def report(catalogue: Catalogue, model: str | None = None) -> Report:
    await catalogue.check()
    by_model: dict[str, list[TaskScore]] = defaultdict(list)
    async for task in catalogue.tasks():
        for tries in _by_model(await catalogue.rollouts(task.spec)):
            if model in (None, tries[0].model):
                by_model[tries[0].model].append(TaskScore.of(tries))
    groups = [by_model[name] for name in sorted(by_model)]
    return Report([ModelScore.of(scores) for scores in groups], [score for scores in groups for score in scores])


def _by_model(tries: Sequence[Rollout]) -> Iterator[list[Rollout]]:
    return (list(group) for _, group in groupby(tries, lambda each: each.model))
