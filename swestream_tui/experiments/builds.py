"""A recipe made into a candidate's environment."""

from swestream_tui.domain.change import Role
from swestream_tui.domain.recipe import PERSON, RULES, Environment, Recipe
from swestream_tui.ecosystems.roles import role_of
from swestream_tui.sandbox.images import BuildFailed
from swestream_tui.sandbox.layers import containerfile
from swestream_tui.sandbox.protocol import Command
from swestream_tui.stages import tasks
from swestream_tui.stages.step import Step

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


async def build(step: Step, recipe: Recipe, tried: tuple[str, ...]) -> Environment:
    step.activity.say(f"trying the {recipe.name} recipe")
    image = await tasks.build_image(step, recipe)
    if recipe.author not in (RULES, PERSON) and (altered := await _altered(step, image)):
        raise BuildFailed("install", f"it alters the repository, which no recipe may: {', '.join(altered[:10])}")
    versions = await tasks.versions_in(step, image, recipe)
    added = await step.study(step.ecosystem.new_dependencies)
    return Environment(recipe, image, containerfile(recipe), versions, tried, added)


async def _altered(step: Step, image: str) -> list[str]:
    """Tracked files that differ from base, and code that was put beside them."""
    command = Command(_ALTERED, 300, env={"BASE": step.candidate.base_commit})
    result = await step.services.sandbox.run(image, command, step.limits, step.activity)
    if result.exit_code != 0:
        return [".git"]
    changed, _, added = result.collected.decode(errors="replace").partition("\0\0")
    files = (path for path in added.split("\0") if path and not path.endswith("/"))
    return [*filter(None, changed.split("\0")), *(path for path in files if role_of(path) in (Role.SOURCE, Role.TEST))]
