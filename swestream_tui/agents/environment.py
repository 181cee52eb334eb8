"""The environment agent. Nothing that it does in its shell is kept: its answer is built from scratch and tried."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import Field, StringConstraints

from swestream_tui import shipped
from swestream_tui.agents.excerpts import file_tree
from swestream_tui.agents.proposal import Proposal, show_helpers
from swestream_tui.agents.runner import AgentRunner, GaveUp
from swestream_tui.domain.change import Change, Role
from swestream_tui.domain.patch import files_of
from swestream_tui.domain.recipe import RULES, Environment, Layer, Recipe, TestPlan
from swestream_tui.domain.service import Service, ServiceKind
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.domain.task import Suite
from swestream_tui.domain.text import digest, tail
from swestream_tui.ecosystems.ci import Workflows
from swestream_tui.ecosystems.protocol import Unsupported
from swestream_tui.experiments.builds import build_environment
from swestream_tui.experiments.diagnosis import environment_fault
from swestream_tui.experiments.suites import choose_suite, plan_for
from swestream_tui.experiments.trials import SuiteRunner
from swestream_tui.experiments.workbench import Workbench
from swestream_tui.grading import NotApplied
from swestream_tui.sandbox.images import BuildFailed
from swestream_tui.settings.model import AgentRole
from swestream_tui.sources.rules import has_tests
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
    services: list[ServiceKind] = Field([], description="Servers, or a browser, to add to those of the recipe.")


@dataclass(frozen=True)
class Failure:
    """What went wrong with the rules' environment."""

    recipe: Recipe | None
    message: str
    log: str
    tried: tuple[str, ...]
    """The names of the recipes that are used up."""
    built: Environment | None = None
    """The environment, if the recipe did build and what came after went wrong."""


class _Unproved(Exception):
    """A recipe does not work. The message is for the agent."""


@dataclass(frozen=True)
class EnvironmentAgent:
    agents: AgentRunner
    bench: Workbench
    change: Change
    suite: Suite | None
    """The tests that were chosen earlier, if any were."""

    async def repair(self, failure: Failure) -> Environment:
        """An environment in which the change's tests pass after its fix. Raises `GaveUp` if the agent finds none."""
        db, candidate, feedback = self.agents.db, self.agents.candidate, self.agents.feedback
        # A person's note or a model's finding is about this candidate alone. Any other repair may serve its neighbours.
        shared = feedback is None or feedback.author == RULES
        async with self.agents.alone("the repair of a neighbour's environment"):
            known = await lessons.nearest_repair(db, candidate)
            if shared and known and known.name not in failure.tried:
                with suppress(_Unproved):
                    return await self._prove(known, failure.tried)
            environment = await self._ask(failure)
            if shared:
                await lessons.save_repair(db, candidate, environment.recipe)
        return environment

    async def _ask(self, failure: Failure) -> Environment:
        await self.agents.require(AgentRole.ENVIRONMENT)
        bench, model = self.bench, self.agents.model(AgentRole.ENVIRONMENT)
        image, toolchain = await self._starting_image(failure)
        proved: list[Environment] = []

        async def check(answer: Repair) -> str:
            try:
                if answer.possible:
                    proved.append(await self._prove(_recipe(answer, failure.recipe, toolchain, model), failure.tried))
            except _Unproved as error:
                return str(error)
            return ""

        subject = bench.in_repo(self.change)
        plan = await asyncio.to_thread(self._plan, subject, failure.recipe)
        values = await asyncio.to_thread(_values, subject, failure, plan) | {"toolchain": toolchain}
        async with bench.runtime.sandbox.open(image, bench.limits, bench.activity, network=True) as session:
            await show_helpers(session, plan.helpers | {path.rpartition("/")[2]: shipped.read(path) for path in _TOOLS})
            answer, _ = await self.agents.ask(AgentRole.ENVIRONMENT, values, Repair, check, session)
        if not answer.possible:
            raise GaveUp(f"the environment agent found no way: {answer.reason}")
        return proved[-1]

    async def _starting_image(self, failure: Failure) -> tuple[str, tuple[str, ...]]:
        """The most that builds (the whole recipe, its toolchain or the bare repository), and that image's toolchain."""
        toolchain = failure.recipe.toolchain if failure.recipe else ()
        if failure.built:
            return await self.bench.image(failure.built), toolchain
        bare = Recipe("workbench", toolchain, (), Layer("workbench", ""))
        with suppress(BuildFailed):
            return await self.bench.build(bare), toolchain
        return await self.bench.build(replace(bare, toolchain=())), ()

    async def _prove(self, recipe: Recipe, tried: tuple[str, ...]) -> Environment:
        """Builds a recipe from scratch, and runs the tests after the fix in it."""
        bench, change = self.bench, self.change
        try:
            environment = await build_environment(bench, change, recipe, (*tried, recipe.name))
        except BuildFailed as failure:
            raise _Unproved(f"The build failed: {failure}\n{tail(failure.log)}") from None
        try:
            suite = await choose_suite(bench, change, recipe, self.suite)
            bench.activity.say("running the tests in the new image")
            after = await SuiteRunner(bench, change, environment, suite).after()
        except Unsupported as error:
            if not has_tests(change.files):
                return environment  # There is nothing to run until the test agent has been.
            raise _Unproved(f"No test command could be derived ({error}). Give test_command and reader.") from None
        except NotApplied as error:
            raise _Unproved(f"The change cannot be applied in the image: {error}") from None
        if fault := environment_fault(suite.plan, after):
            raise _Unproved(f"It builds, but {fault}\n{after.output}")
        return environment

    def _plan(self, subject: ChangeInRepo, recipe: Recipe | None) -> TestPlan:
        try:
            return plan_for(self.bench.ecosystem, subject, recipe.runner if recipe else None)
        except Unsupported:
            return TestPlan("", {}, files=tuple(subject.change.paths(Role.TEST)))


def _recipe(answer: Repair, failed: Recipe | None, toolchain: tuple[str, ...], model: str) -> Recipe:
    """The recipe that the agent's answer describes."""
    start = Recipe("", (), (), Layer("install", ""), failed.versions if failed else "")
    if failed:
        start = failed if answer.extend else replace(start, services=failed.services)
    added = Layer("repair", answer.dependencies, env=answer.variables)
    install = "\n".join(f"(\n{script}\n)" for script in (start.install.script, answer.install) if script.strip())
    more = [kind for kind in dict.fromkeys(answer.services) if kind not in (each.kind for each in start.services)]
    return replace(
        start,
        name=f"repaired-{digest(start.name, answer.model_dump(exclude={'reason'}))[:6]}",
        toolchain=tuple(answer.toolchain) or toolchain,
        layers=(*start.layers, added) if added.script.strip() or added.env else start.layers,
        install=replace(start.install, script=install),
        services=(*start.services, *map(Service, more)),
        author=model,
        runner=answer.runner(failed.runner if failed else None),
    )


def _values(subject: ChangeInRepo, failure: Failure, plan: TestPlan) -> dict[str, Any]:
    recipe, change = failure.recipe, subject.change
    manifests = (file.text for file in files_of(change.fix) if file.path in change.paths(Role.MANIFEST))
    return {
        "language": subject.language,
        "date": subject.date.date().isoformat(),
        "failure": tail(failure.log, 100) or failure.message,
        "recipe": _shown(recipe) if recipe else "",
        "built": bool(failure.built),
        "command": plan.command,
        "test_files": "\n".join(plan.files),
        "manifests": "".join(text for text in manifests if len(text) <= _MOST_MANIFEST),
        "ci": _ci_shown(Workflows(subject.base)),
        "files": file_tree(subject.base.paths),
    }


def _ci_shown(ci: Workflows) -> str:
    lines = [f"runs: {command}" for command in ci.test_commands[:10]]
    lines += [f"sets: {name}={value}" for name, value in list(ci.variables.items())[:20]]
    lines += [f"installs: {' '.join(ci.system_packages)}"] if ci.system_packages else []
    return tail("\n".join(lines))


def _shown(recipe: Recipe) -> str:
    parts, seen = [], set()
    for layer in (*recipe.layers, recipe.install):
        parts += [f"### step {layer.name}", *(f"{name}={value}" for name, value in layer.env.items())]
        for paragraph in layer.script.split("\n\n"):
            parts.append("# (as in an earlier step)" if paragraph in seen and "\n" in paragraph else paragraph)
            seen.add(paragraph)
        for name, text in layer.files.items():
            parts.append(f"### $INPUT/{name}" + (f"\n{text}" if len(text) <= 1000 else " (not shown)"))
    parts += [f"### service {service}" for service in recipe.services]
    return "\n".join(part.strip("\n") for part in parts)
