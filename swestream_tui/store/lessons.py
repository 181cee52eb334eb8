"""What has been settled for a whole repository, so that its other candidates need not find it out again."""

from functools import cache

from pydantic import TypeAdapter

from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.recipe import Recipe
from swestream_tui.store.database import Database, Reader

NEIGHBOURHOOD = 180 * 24 * 3600
"""A failure says nothing about a change that was merged more than this many seconds before or after."""


async def repo_verdict(db: Reader, repo: str, model: str) -> tuple[bool, str] | None:
    """Whether it is suitable, and why. `model` names its prompt too: a refusal binds only the judge that gave it."""
    sql = "SELECT suitable, reason FROM repo_verdicts WHERE repo = ? AND (suitable OR model = ?)"
    row = await db.row(sql, (repo, model))
    return (bool(row["suitable"]), row["reason"]) if row else None


async def save_repo_verdict(db: Database, repo: str, model: str, suitable: bool, reason: str) -> None:
    async with db.transaction() as tx:
        await tx.run("REPLACE INTO repo_verdicts VALUES (?, ?, ?, ?)", (repo, suitable, reason, model))


async def nearest_repair(db: Reader, candidate: Candidate) -> Recipe | None:
    value = await db.value(
        "SELECT recipe FROM repairs WHERE repo = ? AND language = ? ORDER BY abs(merged_at - ?) LIMIT 1",
        (candidate.repo, candidate.language, candidate.merged_at),
    )
    return _recipes().validate_json(value) if value else None


async def save_repair(db: Database, candidate: Candidate, recipe: Recipe) -> None:
    row = (candidate.repo, candidate.language, candidate.merged_at, _recipes().dump_json(recipe).decode())
    async with db.transaction() as tx:
        await tx.run("REPLACE INTO repairs VALUES (?, ?, ?, ?)", row)


async def outgrew(db: Reader, candidate: Candidate, recipe: str) -> int:
    """The largest `environment.repair_storage` at which a recipe was stopped for a neighbour, or zero."""
    sql = "SELECT max(storage) FROM outgrown_recipes WHERE repo = ? AND name = ? AND abs(merged_at - ?) <= ?"
    return int(await db.value(sql, (candidate.repo, recipe, candidate.merged_at, NEIGHBOURHOOD)) or 0)


async def save_outgrown(db: Database, candidate: Candidate, recipe: str, storage: int) -> None:
    row = (candidate.repo, recipe, candidate.merged_at, int(storage))
    async with db.transaction() as tx:
        await tx.run("REPLACE INTO outgrown_recipes VALUES (?, ?, ?, ?)", row)


@cache
def _recipes() -> TypeAdapter[Recipe]:
    return TypeAdapter(Recipe)
