"""The environment agent. Nothing that it does in its shell is kept: its answer is built from scratch and tried."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import Field, StringConstraints

from swestream_tui import shipped
from swestream_tui.agents import GaveUp, alone, consult, may_consult, model_of, outline
from swestream_tui.agents.proposal import Proposal, show_helpers
from swestream_tui.domain.change import Role
from swestream_tui.domain.patch import files_of
from swestream_tui.domain.recipe import RULES, Environment, Layer, Recipe, TestPlan
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.domain.text import digest, tail
from swestream_tui.ecosystems.protocol import Unsupported
from swestream_tui.experiments import trials
from swestream_tui.experiments.builds import build
from swestream_tui.grading import NotApplied
from swestream_tui.sandbox.images import BuildFailed
from swestream_tui.settings.model import AgentRole
from swestream_tui.stages import pairs, tasks
from swestream_tui.stages.step import Step
from swestream_tui.store import lessons

_Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
_Line = Annotated[str, StringConstraints(pattern=r"^[^\x00-\x1f]*$")]
_MOST_MANIFEST = 6000
_TOOLS = ("sandboxes/agents/use-toolchain.sh", "sandboxes/runtime/toolchain.py")


class Repair(Proposal):
    extend: bool = Field(False, description="Add to the recipe that failed, instead of replacing it.")
    toolchain: list[_Line] = Field([], description="Leave it out to keep the toolchain shown.")
    dependencies: str = ""
    install: str = ""
    variables: dict[_Name, _Line] = Field({}, description="Environment variables. Values are literal.")


@dataclass(frozen=True)
class Setback:
    recipe: Recipe | None
    message: str
    log: str
    tried: tuple[str, ...]
    built: Environment | None = None
    """Where the recipe did build, and what came after went wrong."""


class _Unproved(Exception):
    """The message is for the agent."""


async def repair(step: Step, setback: Setback) -> Environment:
    feedback = step.dossier.feedback
    async with alone(step, "the repair of a neighbour's environment"):
        known = await lessons.nearest_repair(step.services.db, step.candidate)
        if known and known.name not in setback.tried and not (feedback and feedback.author != RULES):
            with suppress(_Unproved):
                return await _prove(step, known, setback.tried)
        environment = await _ask(step, setback)
        if not (feedback and feedback.author != RULES):  # A note or a finding is about this candidate alone.
            await lessons.save_repair(step.services.db, step.candidate, environment.recipe)
    return environment


async def _ask(step: Step, setback: Setback) -> Environment:
    await may_consult(step, AgentRole.ENVIRONMENT)
    image, toolchain = await _workbench(step, setback)
    proved: list[Environment] = []

    async def check(answer: Repair) -> str:
        try:
            if answer.possible:
                proved.append(await _prove(step, _recipe(step, answer, setback.recipe, toolchain), setback.tried))
        except _Unproved as failure:
            return str(failure)
        return ""

    plan = await step.study(lambda subject: _plan(step, subject, setback.recipe))
    values = await step.study(lambda subject: _values(subject, setback, plan)) | {"toolchain": toolchain}
    async with step.services.sandbox.open(image, step.limits, step.activity, network=True) as session:
        await show_helpers(session, plan.helpers | {path.rpartition("/")[2]: shipped.read(path) for path in _TOOLS})
        answer, _ = await consult(step, AgentRole.ENVIRONMENT, values, Repair, check, session)
    if not answer.possible:
        raise GaveUp(f"the environment agent found no way: {answer.reason}")
    return proved[-1]


async def _workbench(step: Step, setback: Setback) -> tuple[str, tuple[str, ...]]:
    """The most that is known to build: the whole recipe, its toolchain, or the bare repository."""
    toolchain = setback.recipe.toolchain if setback.recipe else ()
    if setback.built:
        return await tasks.ensure_image(step), toolchain
    bare = Recipe("workbench", toolchain, (), Layer("workbench", ""))
    with suppress(BuildFailed):
        return await tasks.build_image(step, bare), toolchain
    return await tasks.build_image(step, replace(bare, toolchain=())), ()


def _recipe(step: Step, answer: Repair, failed: Recipe | None, toolchain: tuple[str, ...]) -> Recipe:
    start = Recipe("", (), (), Layer("install", ""), failed.versions if failed else "")
    if answer.extend and failed:
        start = failed
    added = Layer("repair", answer.dependencies, env=answer.variables)
    install = "\n".join(f"(\n{script}\n)" for script in (start.install.script, answer.install) if script.strip())
    return replace(
        start,
        name=f"repaired-{digest(start.name, answer.model_dump(exclude={'reason'}))[:6]}",
        toolchain=tuple(answer.toolchain) or toolchain,
        layers=(*start.layers, added) if added.script.strip() or added.env else start.layers,
        install=replace(start.install, script=install),
        author=model_of(step, AgentRole.ENVIRONMENT),
        runner=answer.runner(failed.runner if failed else None),
    )


async def _prove(step: Step, recipe: Recipe, tried: tuple[str, ...]) -> Environment:
    change = step.dossier.change
    assert change
    try:
        environment = await build(step, recipe, (*tried, recipe.name))
    except BuildFailed as failure:
        raise _Unproved(f"The build failed: {failure}\n{tail(failure.log)}") from None
    step = replace(step, dossier=replace(step.dossier, environment=environment))
    try:
        suite = await trials.suite_for(step, recipe)
        step.activity.say("running the tests in the new image")
        after = await (await tasks.grader_for(step)).run(pairs.exam_of(step, suite), change.fix)
    except Unsupported as error:
        if not change.paths(Role.TEST):
            return environment  # There is nothing to run until the test agent has been.
        raise _Unproved(f"No test command could be derived ({error}). Give test_command and reader.") from None
    except NotApplied as error:
        raise _Unproved(f"The change cannot be applied in the image: {error}") from None
    if fault := trials.fault(suite.plan, after):
        raise _Unproved(f"It builds, but {fault}\n{after.output}")
    return environment


def _plan(step: Step, subject: ChangeInRepo, recipe: Recipe | None) -> TestPlan:
    try:
        return trials.plan_for(step.ecosystem, subject, recipe.runner if recipe else None)
    except Unsupported:
        return TestPlan("", {}, files=tuple(subject.change.paths(Role.TEST)))


def _values(subject: ChangeInRepo, setback: Setback, plan: TestPlan) -> dict[str, Any]:
    recipe, change = setback.recipe, subject.change
    manifests = (file.text for file in files_of(change.fix) if file.path in change.paths(Role.MANIFEST))
    return {
        "language": subject.language,
        "date": subject.date.date().isoformat(),
        "failure": tail(setback.log, 100) or setback.message,
        "recipe": _shown(recipe) if recipe else "",
        "built": bool(setback.built),
        "command": plan.command,
        "test_files": "\n".join(plan.files),
        "manifests": "".join(text for text in manifests if len(text) <= _MOST_MANIFEST),
        "files": outline(subject.base.paths),
    }


def _shown(recipe: Recipe) -> str:
    parts, seen = [], set()
    for layer in (*recipe.layers, recipe.install):
        parts += [f"### step {layer.name}", *(f"{name}={value}" for name, value in layer.env.items())]
        for paragraph in layer.script.split("\n\n"):
            parts.append("# (as in an earlier step)" if paragraph in seen and "\n" in paragraph else paragraph)
            seen.add(paragraph)
        for name, text in layer.files.items():
            parts.append(f"### $INPUT/{name}" + (f"\n{text}" if len(text) <= 1000 else " (not shown)"))
    return "\n".join(part.strip("\n") for part in parts)
