"""Stage 2: build the image of the repository at base, by the first recipe that works or else by the agent's."""

import asyncio
from dataclasses import replace

from swestream_tui.agents.environment import EnvironmentAgent, Failure
from swestream_tui.agents.runner import GaveUp
from swestream_tui.domain.change import Change
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.recipe import PERSON, RULES, Environment, Recipe
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.domain.verdict import Advance, Reject, Verdict
from swestream_tui.ecosystems.protocol import Ecosystem, Unsupported
from swestream_tui.experiments.builds import OverBudget, build_environment, repair_budget
from swestream_tui.experiments.recipe_search import RecipeSearch, rung_name
from swestream_tui.experiments.repairs import Repairs
from swestream_tui.sandbox.images import BuildFailed
from swestream_tui.stages.step import Step
from swestream_tui.store import dead_ends, lessons, resources
from swestream_tui.workers import compute


async def run(step: Step) -> Verdict:
    dossier, change, feedback = step.dossier, step.dossier.change, step.dossier.feedback
    assert change
    given, enough = step.candidate.repo in step.settings.recipes, step.settings.environment.give_up_after
    is_new = not (feedback or dossier.environment)
    if is_new and not given and (known := await dead_ends.meet(step.db, step.candidate, enough)):
        return Reject(dossier, known.code, known.reason)
    agents = None if given else step.agents  # A user's recipe is theirs to mend.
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


async def first_recipe(step: Step) -> Recipe | None:
    """The recipe with which this stage would begin, as things stand. Raises `Unsupported`."""
    change = await compute(step.bench.mirror.change, step.candidate)
    search = await _search(step, change, None)
    search.ladder = await _ladder(step, change)
    return await asyncio.to_thread(search.next)


def _needs_agent(step: Step) -> bool:
    """Rules cannot read a person's note or a model's finding, and they may not use up the last attempt."""
    feedback = step.dossier.feedback
    if not (feedback and feedback.is_specific and step.dossier.environment):
        return False
    return feedback.author != RULES or step.candidate.attempt >= step.settings.limits.attempts


async def _by_rule(step: Step, change: Change, skip: bool) -> Environment | Failure:
    """Tries the recipes that are worth trying, unless told to `skip` them all."""
    feedback, earlier = step.dossier.feedback, step.dossier.environment
    # An environment that a later stage sent back must be replaced. One that a person sent back may come out the same.
    faulty = earlier if feedback and feedback.author != PERSON else None
    search, failure, note = await _search(step, change, faulty), None, ""
    try:
        search.ladder = [] if skip else await _ladder(step, change)
    except Unsupported as error:
        failure = Failure(None, str(error), "", ())
    if faulty and feedback:
        recipe = await asyncio.to_thread(search.after_tests, faulty.recipe, feedback.symptoms)
    else:
        recipe = await asyncio.to_thread(search.next)
    while recipe:
        try:
            built = await _build(step, change, recipe, search, faulty)
        except OverBudget as error:
            note = f"; {error}"
            break
        except BuildFailed as error:
            step.bench.activity.log(f"The {recipe.name} recipe failed: {error}\n")
            failure = failure or Failure(recipe, str(error), error.log, ())
            recipe = await asyncio.to_thread(search.after_build, recipe, error.layer, error.log)
            continue
        if not (faulty and (faulty.image, faulty.recipe.runner) == (built.image, recipe.runner)):
            return built
        recipe = await asyncio.to_thread(search.next)
    if feedback and earlier and (faulty or not failure):
        note += f"; then {failure.message}" if failure and failure.recipe else ""
        failure = Failure(earlier.recipe, feedback.message, feedback.text, (), earlier)
    failure = failure or Failure(None, "no recipe fits", "", ())
    cause = f"{search.dead_end}: " if search.dead_end else ""
    return replace(failure, message=cause + failure.message + note, tried=search.tried)


async def _build(
    step: Step, change: Change, recipe: Recipe, search: RecipeSearch, faulty: Environment | None
) -> Environment:
    """The first recipe may take what the stage allows. Any later one of the rules is a repair, and has a budget."""
    settings, rung = step.settings.environment, rung_name(recipe.name)
    # Mending the recipe that is first in line adds little to it, however large the project is.
    if recipe.author != RULES or rung == rung_name(search.tried[0]):
        return replace(await build_environment(step.bench, change, recipe, search.tried), mended=search.causes)
    if await lessons.outgrew(step.db, step.candidate, rung) >= settings.repair_storage:
        raise OverBudget(f"the {rung} recipe outgrew environment.repair_storage for a neighbour")
    try:
        async with repair_budget(step.bench, settings, rung, faulty) as bench:
            return replace(await build_environment(bench, change, recipe, search.tried), mended=search.causes)
    except OverBudget as error:
        if error.of_storage:
            await lessons.save_outgrown(step.db, step.candidate, rung, settings.repair_storage)
        raise


async def _search(step: Step, change: Change, faulty: Environment | None) -> RecipeSearch:
    """It goes on from a faulty environment, or else starts with what was mended for the nearest validated change."""
    repairs = Repairs(step.bench.in_repo(change), step.bench.ecosystem)
    if faulty:
        return RecipeSearch([], repairs, faulty.tried, faulty.mended)
    nearest = (await resources.nearest_validated(step.db, step.candidate)).environment
    causes = await asyncio.to_thread(lambda: repairs.foreseen() + repairs.inherited(nearest.mended if nearest else ()))
    return RecipeSearch([], repairs, (), tuple(dict.fromkeys(causes)))


async def _ladder(step: Step, change: Change) -> list[Recipe]:
    """The recipes to try, in order. Whatever worked for the repository's nearest change comes first."""
    given = step.settings.recipes.get(step.candidate.repo)
    if given and given.install:
        return [given.recipe()]
    nearest = (await resources.nearest_validated(step.db, step.candidate)).environment
    repair = await lessons.nearest_repair(step.db, step.candidate)
    repairs = [repair] if repair else []
    try:
        by_rule = await compute(_recipes, step.bench.ecosystem, step.bench.in_repo(change))
    except Unsupported:
        if not repairs:
            raise
        return repairs
    if given:
        by_rule, repairs = list(map(given.added_to, by_rule)), []
    if nearest and nearest.recipe.author == RULES:
        return sorted(by_rule, key=lambda recipe: recipe.name != rung_name(nearest.recipe.name)) + repairs
    return repairs + by_rule


def _recipes(ecosystem: Ecosystem, subject: ChangeInRepo) -> list[Recipe]:
    return list(ecosystem.recipes(subject))
