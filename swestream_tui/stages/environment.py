"""Stage 2: build the image of the repository at base, by the first recipe that works or else by the agent's."""

import asyncio
from dataclasses import replace

from swestream_tui.agents.environment import EnvironmentAgent, Failure
from swestream_tui.agents.runner import GaveUp
from swestream_tui.domain.change import Change
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.recipe import PERSON, RULES, Environment, Recipe
from swestream_tui.domain.verdict import Advance, Reject, Verdict
from swestream_tui.ecosystems.protocol import Unsupported
from swestream_tui.experiments.builds import build_environment
from swestream_tui.sandbox.images import BuildFailed
from swestream_tui.stages.step import Step
from swestream_tui.store import lessons, resources


async def run(step: Step) -> Verdict:
    dossier, change, feedback = step.dossier, step.dossier.change, step.dossier.feedback
    assert change
    agents = None if step.candidate.repo in step.settings.recipes else step.agents  # A user's recipe is theirs to mend.
    built = await _by_rule(step, change, skip=bool(agents) and _needs_agent(step))
    if isinstance(built, Failure):
        failure = built
        code = feedback.code if feedback and failure.built else Reason.NO_ENVIRONMENT
        if agents is None:
            return Reject(dossier, code, failure.message)
        try:
            built = await EnvironmentAgent(agents, step.bench, change, dossier.suite).repair(failure)
        except GaveUp as error:
            return Reject(dossier, code, f"{failure.message}; {error}")
    return Advance(replace(dossier, environment=built), f"built with the {built.recipe.name} recipe")


def _needs_agent(step: Step) -> bool:
    """Rules cannot read a person's note or a model's finding, and they may not use up the last attempt."""
    feedback = step.dossier.feedback
    if not (feedback and feedback.is_specific and step.dossier.environment):
        return False
    return feedback.author != RULES or step.candidate.attempt >= step.settings.limits.attempts


async def _by_rule(step: Step, change: Change, skip: bool) -> Environment | Failure:
    """Tries each recipe that is not used up, unless told to `skip` them all."""
    feedback, earlier = step.dossier.feedback, step.dossier.environment
    # An environment that a later stage sent back must be replaced. One that a person sent back may come out the same.
    faulty = earlier if feedback and feedback.author != PERSON else None
    tried, first_failure = faulty.tried if faulty else (), None
    try:
        recipes = [] if skip else await _recipes(step, change)
    except Unsupported as error:
        recipes, first_failure = [], Failure(None, str(error), "", tried)
    for recipe in recipes:
        if recipe.name in tried:
            continue
        tried += (recipe.name,)
        try:
            built = await build_environment(step.bench, change, recipe, tried)
        except BuildFailed as error:
            step.bench.activity.log(f"The {recipe.name} recipe failed: {error}\n")
            first_failure = first_failure or Failure(recipe, str(error), error.log, tried)
            continue
        if not (faulty and (faulty.image, faulty.recipe.runner) == (built.image, recipe.runner)):
            return built
    if feedback and earlier and (faulty or not first_failure):
        return Failure(earlier.recipe, feedback.message, feedback.text, tried, earlier)
    return replace(first_failure or Failure(None, "no recipe fits", "", ()), tried=tried)


async def _recipes(step: Step, change: Change) -> list[Recipe]:
    """The recipes to try, in order. Whatever worked for the repository's nearest change comes first."""
    if given := step.settings.recipes.get(step.candidate.repo):
        return [given.recipe()]
    nearest = (await resources.nearest_validated(step.db, step.candidate)).environment
    repair = await lessons.nearest_repair(step.db, step.candidate)
    repairs = [repair] if repair else []
    try:
        by_rule = await asyncio.to_thread(lambda: list(step.bench.ecosystem.recipes(step.bench.in_repo(change))))
    except Unsupported:
        if not repairs:
            raise
        return repairs
    if nearest and nearest.recipe.author == RULES:
        return sorted(by_rule, key=lambda recipe: recipe.name != nearest.recipe.name) + repairs
    return repairs + by_rule
