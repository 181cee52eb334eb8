"""How a task's image is built and how its tests are run. Rules, agents and users all write this form."""

from dataclasses import dataclass, field

from swestream_tui.domain.cause import Cause
from swestream_tui.domain.service import Service

RULES = "rules"
PERSON = "person"


@dataclass(frozen=True)
class Layer:
    """One build step. It is named by its content, so equal steps on equal parents share one image."""

    name: str
    script: str
    """Bash, run with a network under `set -eo pipefail`."""
    files: dict[str, str] = field(default_factory=dict)
    """Laid out in `$INPUT` for the script, and not kept in the image."""
    env: dict[str, str] = field(default_factory=dict)
    """Set for the script and kept in the image. Values are literal."""
    squash: bool = False
    """Whether it becomes one with the layers below, so that the image keeps no trace of the files that it deletes."""


@dataclass(frozen=True)
class Runner:
    """An agent's or a user's way to run the tests, where that of the rules does not work."""

    command: str
    """Bash that runs the files in the array `TEST_FILES`. If it is empty, the rules' own command does."""
    reader: str = ""
    """The text of `reader.py`, unless the one of the rules will do."""
    before: str = ""
    """Bash that first makes generated files again, from a solution's sources."""


@dataclass(frozen=True)
class Recipe:
    name: str
    toolchain: tuple[str, ...]
    """conda-forge packages, installed in /opt/toolchain, whose `bin` leads PATH."""
    layers: tuple[Layer, ...]
    """Shared between commits. They never see the repository."""
    install: Layer
    """Runs in /testbed, which holds the repository at base."""
    versions: str = ""
    """Bash that prints the installed versions, one a line."""
    author: str = RULES
    runner: Runner | None = None
    services: tuple[Service, ...] = ()
    """They are part of the image. The grader and a solver's episode start them."""


@dataclass(frozen=True)
class Environment:
    recipe: Recipe
    image: str
    containerfile: str
    versions: tuple[str, ...] = ()
    tried: tuple[str, ...] = ()
    """The names of the recipes used up so far, this one included."""
    new_dependencies: tuple[str, ...] = ()
    """Packages that the fix adds to what the project needs."""
    mended: tuple[Cause, ...] = ()
    """What the language's recipe was found to lack. The repository's neighbouring changes start with it."""


@dataclass(frozen=True)
class TestPlan:
    """What the grader runs. See docs/grading.md."""

    command: str
    """Bash, run offline in /testbed. It rebuilds what it must and leaves structured reports in `$REPORT`."""
    helpers: dict[str, str]
    """Files laid out in `$HELPERS`. `reader.py` must be one: its `read(report)` yields a tuple for each test."""
    protected: tuple[str, ...] = ()
    """Regular expressions for paths that are put back as they were at base before the tests run."""
    touched: tuple[str, ...] = ()
    """The families of the tests that the change adds or alters."""
    family: str = "^.*"
    """A regular expression that matches, at the start of an id, what all cases of one test share."""
    files: tuple[str, ...] = ()
    """The chosen test files or packages, for people to read."""
    unprivileged: bool = False
    """Whether the tests run as a user with no rights, where the grader is started as root."""
    regions: dict[str, dict[str, str]] = field(default_factory=dict)
    """The tests inside source files: for each path, the text of each region by name. The grader puts back only these
    parts of such a file, with `restore(text, regions)` of the helper `regions.py`."""
    pinned: tuple[str, ...] = ()
    """Settings files that are not protected, because `command` gives the runner its own copy of what it reads there."""
    touched_cases: str = ""
    """A regular expression for the start of the ids of those cases whose data files the change adds or alters."""
    edits_tests: bool = False
    """Whether `command` itself edits the `files`, and so watches them for other writes in the grader's place."""
    first_step: str = ""
    """Bash that runs before `command`. It may run a solution's code, so the tests are put back again after it."""
    compile_cache: str = ""
    """A folder in which `command` keeps what it compiles, each file under a digest of all that went into it."""
