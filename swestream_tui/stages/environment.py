"""Builds the image of the repository at base, from the first recipe that works."""

from dataclasses import replace

from swestream_tui.agents import GaveUp, complaint, is_aided
from swestream_tui.agents import environment as agent
from swestream_tui.domain.recipe import PERSON, RULES, Environment, Recipe
from swestream_tui.domain.task import NO_NOTE
from swestream_tui.domain.verdict import Advance, Reason, Reject, Verdict
from swestream_tui.ecosystems.protocol import Unsupported
from swestream_tui.experiments.builds import build
from swestream_tui.sandbox.images import BuildFailed
from swestream_tui.stages.step import Step
from swestream_tui.store import lessons, resources


async def run(step: Step) -> Verdict:
    feedback, earlier = step.dossier.feedback, step.dossier.environment
    faulty = earlier if feedback and feedback.author != PERSON else None
    tried = faulty.tried if faulty else ()
    failures: list[tuple[Recipe | None, Exception]] = []
    try:
        ladder = [] if _is_agents_turn(step) else await _ladder(step)
    except Unsupported as error:
        ladder, failures = [], [(None, error)]
    for recipe in ladder:
        if recipe.name in tried:
            continue
        tried += (recipe.name,)
        try:
            environment = await build(step, recipe, tried)
        except BuildFailed as failure:
            step.activity.log(f"The {recipe.name} recipe failed: {failure}\n")
            failures.append((recipe, failure))
            continue
        if not (faulty and (faulty.image, faulty.recipe.runner) == (environment.image, recipe.runner)):
            return _built(step, environment)
    if feedback and earlier and (faulty or not failures):
        return await _by_agent(step, agent.Setback(earlier.recipe, feedback.message, complaint(step), tried, earlier))
    failed, cause = failures[0] if failures else (None, Unsupported("no recipe fits"))
    log = cause.log if isinstance(cause, BuildFailed) else ""
    return await _by_agent(step, agent.Setback(failed, str(cause), log, tried))


def _may_ask(step: Step) -> bool:
    """A recipe that the user gave is theirs to mend."""
    return is_aided(step) and step.candidate.repo not in step.settings.recipes


def _is_agents_turn(step: Step) -> bool:
    """Rules cannot read a note or a finding, and the ladder may not use up the last attempt."""
    feedback = step.dossier.feedback
    if not (feedback and feedback.message != NO_NOTE and step.dossier.environment and _may_ask(step)):
        return False
    return feedback.author != RULES or step.candidate.attempt >= step.settings.limits.attempts


async def _by_agent(step: Step, setback: agent.Setback) -> Verdict:
    feedback = step.dossier.feedback
    code = feedback.code if feedback and setback.built else Reason.NO_ENVIRONMENT
    if not _may_ask(step):
        return Reject(step.dossier, code, setback.message)
    try:
        return _built(step, await agent.repair(step, setback))
    except GaveUp as error:
        return Reject(step.dossier, code, f"{setback.message}; {error}")


def _built(step: Step, environment: Environment) -> Advance:
    return Advance(replace(step.dossier, environment=environment), f"built with the {environment.recipe.name} recipe")


async def _ladder(step: Step) -> list[Recipe]:
    db, candidate = step.services.db, step.candidate
    if given := step.settings.recipes.get(candidate.repo):
        return [given.recipe()]
    nearest, repair = await resources.nearest_recipe(db, candidate), await lessons.nearest_repair(db, candidate)
    repairs = [repair] if repair else []
    try:
        rungs = await step.study(lambda subject: list(step.ecosystem.recipes(subject)))
    except Unsupported:
        if not repairs:
            raise
        return repairs
    if nearest and nearest.author == RULES:
        return sorted(rungs, key=lambda rung: rung.name != nearest.name) + repairs
    return repairs + rungs
