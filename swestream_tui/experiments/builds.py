"""Making a recipe into a candidate's environment."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from swestream_tui.domain.change import Change, Role
from swestream_tui.domain.errors import OutOfStorage
from swestream_tui.domain.recipe import PERSON, RULES, Environment, Recipe
from swestream_tui.domain.service import START_SERVICES
from swestream_tui.domain.text import one_line, size
from swestream_tui.ecosystems.roles import role_of
from swestream_tui.experiments.workbench import Workbench
from swestream_tui.sandbox.images import BuildFailed
from swestream_tui.sandbox.layers import containerfile
from swestream_tui.sandbox.protocol import Command
from swestream_tui.settings.stages import EnvironmentSettings

# An index of our own, since the recipe may have staged, committed or hidden what it did.
_ALTERED = """set -e
export GIT_INDEX_FILE=/tmp/index GIT_NO_REPLACE_OBJECTS=1
/usr/bin/git read-tree "$BASE"
{
    test "$(/usr/bin/git rev-parse HEAD)" = "$BASE" || printf '.git/HEAD\\0'
    /usr/bin/git diff -z --name-only --ignore-submodules "$BASE" --
    printf '\\0\\0'
    /usr/bin/git ls-files -z --others --directory --exclude-per-directory=.gitignore
} >"$OUTPUT"
"""


class OverBudget(Exception):
    """A repair was stopped at its limit of time or disk."""

    def __init__(self, message: str, of_storage: bool = False) -> None:
        super().__init__(message)
        self.of_storage = of_storage


@asynccontextmanager
async def repair_budget(
    bench: Workbench, settings: EnvironmentSettings, recipe: str, earlier: Environment | None
) -> AsyncIterator[Workbench]:
    """A workbench whose builds end in `OverBudget` at the limits for a repair.

    A step may also write twice what the `earlier` environment added to base: once as downloads, once installed.
    """
    images, storage = bench.runtime.images, int(settings.repair_storage)
    if earlier and (base := await images.ready_base()):
        storage += 2 * max(await images.size_of(earlier.image) - await images.size_of(base), 0)
    stopped = f"the {recipe} recipe was stopped at environment.repair_"
    try:
        async with bench.activity.deadline(settings.repair_minutes * 60) as deadline:
            yield replace(bench, limits=replace(bench.limits, storage=min(storage, bench.limits.storage)))
    except OutOfStorage:
        if storage >= bench.limits.storage:
            raise
        raise OverBudget(f"{stopped}storage ({size(settings.repair_storage)})", of_storage=True) from None
    except TimeoutError:
        if not deadline.expired():
            raise
        raise OverBudget(f"{stopped}minutes ({settings.repair_minutes:g})") from None


async def build_environment(bench: Workbench, change: Change, recipe: Recipe, tried: tuple[str, ...]) -> Environment:
    """Raises `BuildFailed` if the recipe does not build or start its servers, or is a model's and edits the code."""
    bench.activity.say(f"trying the {recipe.name} recipe")
    image = await bench.build(recipe)
    if recipe.author not in (RULES, PERSON) and (altered := await _altered(bench, image)):
        raise BuildFailed("install", f"it alters the repository, which no recipe may: {', '.join(altered[:10])}")
    if any(service.listens_on for service in recipe.services):
        bench.activity.say("starting the services")
        if (started := await bench.run(image, Command(START_SERVICES, 600))).exit_code != 0:
            raise BuildFailed("services", started.output)
    versions = await _installed_versions(bench, image, recipe)
    added = await asyncio.to_thread(bench.ecosystem.new_dependencies, bench.in_repo(change))
    return Environment(recipe, image, containerfile(recipe), versions, tried, added)


async def _installed_versions(bench: Workbench, image: str, recipe: Recipe) -> tuple[str, ...]:
    if not recipe.versions:
        return ()
    result = await bench.run(image, Command(f'(\n{recipe.versions}\n) >"$OUTPUT"', 120))
    return tuple(one_line(line) for line in result.collected.decode(errors="replace").splitlines() if line.strip())


async def _altered(bench: Workbench, image: str) -> list[str]:
    """Tracked files that differ from base, and code that was put beside them."""
    result = await bench.run(image, Command(_ALTERED, 300, env={"BASE": bench.candidate.base_commit}))
    if result.exit_code != 0:
        return [".git"]
    changed, _, added = result.collected.decode(errors="replace").partition("\0\0")
    files = (path for path in added.split("\0") if path and not path.endswith("/"))
    return [*filter(None, changed.split("\0")), *(path for path in files if role_of(path) in (Role.SOURCE, Role.TEST))]
