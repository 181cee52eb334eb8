"""One candidate's repository and sandboxes: all that an experiment needs besides its own inputs."""

import asyncio
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial

from swestream_tui import ecosystems
from swestream_tui.activity import Activity
from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.change import Change
from swestream_tui.domain.errors import Trouble
from swestream_tui.domain.recipe import Environment, Recipe, TestPlan
from swestream_tui.domain.resources import Limits
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.protocol import Ecosystem
from swestream_tui.grading import Grader
from swestream_tui.grading.compile_cache import CompileCache, CompileCaches
from swestream_tui.runtime import Runtime
from swestream_tui.sandbox.images import BuildFailed
from swestream_tui.sandbox.protocol import Command, Result
from swestream_tui.sources import submodules
from swestream_tui.sources.mirror import Mirror
from swestream_tui.sources.testbed import stored_submodules


class Unbuildable(Trouble):
    """A candidate's image is gone, and building it again does not give what was validated."""


@dataclass(frozen=True)
class Workbench:
    """Builds one candidate's images and runs its tests."""

    runtime: Runtime
    mirror: Mirror
    candidate: Candidate
    limits: Limits
    time_limit: float
    """The seconds that one run of the tests may take."""
    activity: Activity
    build_memory: int = 0
    """The least memory for building an image again. A build may need more than the tests that set `limits` do."""
    hang_seconds: float = 15
    """The least that a test is waited for before it is taken to hang."""
    caches: CompileCaches | None = None
    """Without them, every run compiles all that it needs."""

    @property
    def ecosystem(self) -> Ecosystem:
        return ecosystems.for_language(self.candidate.language)

    def in_repo(self, change: Change) -> ChangeInRepo:
        """The change with the repository on both sides of it. Reading those blocks, so do that in a thread."""
        candidate = self.candidate
        base, merged = self.mirror.snapshot(candidate.base_commit), self.mirror.snapshot(candidate.merge_commit)
        return ChangeInRepo(base, merged, change, datetime.fromtimestamp(candidate.merged_at, UTC), candidate.language)

    async def build(self, recipe: Recipe) -> str:
        """Builds the repository at base by a recipe, unless that image exists, and returns its name."""
        base = self.candidate.base_commit
        testbed = partial(self.mirror.testbed, base)
        absent = await submodules.bring(self.mirror, base) if self.ecosystem.builds_submodules else {}
        # An image that has a submodule's files is another image than one that lacks them.
        contents = base + "".join(await asyncio.to_thread(stored_submodules, self.mirror.git, base))
        try:
            return await self.runtime.images.build(recipe, contents, testbed, self.limits, self.activity)
        except BuildFailed as failure:
            notes = (f"the submodule {path} is empty: {cause}" for path, cause in list(absent.items())[:2])
            failure.args = ("; ".join([*notes, str(failure)]),)
            raise

    async def image(self, environment: Environment) -> str:
        """The name of the environment's image, which is built again if it is gone."""
        if not await self.runtime.images.exists(environment.image):
            self.activity.say("its image is gone; building it again")
            roomy = replace(self, limits=replace(self.limits, memory=max(self.limits.memory, self.build_memory)))
            try:
                await self.runtime.images.tag(await roomy.build(environment.recipe), environment.image)
            except BuildFailed as failure:
                raise Unbuildable(f"its image is gone and cannot be built again: {failure}") from failure
        return environment.image

    async def grader(self, environment: Environment, plan: TestPlan) -> Grader:
        image = await self.image(environment)
        cache = self.cache(await self.runtime.images.id_of(image)) if plan.compile_cache else None
        return Grader(self.runtime.sandbox, image, self.limits, self.time_limit, self.activity, cache)

    def cache(self, image_id: str | None) -> CompileCache | None:
        """Another build of the image may have another compiler, and under other limits compiling may not fit."""
        return self.caches.of((self.candidate.id, image_id, self.limits)) if self.caches else None

    async def run(self, image: str, command: Command) -> Result:
        """Runs one command in a fresh, offline sandbox."""
        return await self.runtime.sandbox.run(image, command, self.limits, self.activity)
