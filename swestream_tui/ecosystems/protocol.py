"""What the stages need to know about a language."""

import pkgutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from swestream_tui.domain.change import Role
from swestream_tui.domain.recipe import Layer, Recipe, TestPlan
from swestream_tui.domain.service import ServiceKind
from swestream_tui.domain.snapshot import ChangeInRepo, Snapshot
from swestream_tui.ecosystems.examples import ExampleSyntax
from swestream_tui.ecosystems.grammar import Grammar
from swestream_tui.ecosystems.regions import RegionFinder

MORE_PACKAGES = "more packages"
"""The name of the layer that `Ecosystem.more_packages` gives."""


class Unsupported(Exception):
    """The rules cannot handle this repository. The message says what they looked for."""


class Planner(Protocol):
    def __call__(self, subject: ChangeInRepo, more: Iterable[str] = ()) -> TestPlan:
        """Plans the change's tests, those of the modules that it affects, and the members of the suite in `more`."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Ecosystem:
    """A language with its build tools and test runners."""

    languages: dict[str, str]
    """The language of each source file suffix, such as `{".py": "python"}`."""

    grammars: tuple[Grammar, ...]
    """The tree-sitter grammars that parse its files, each with its queries."""

    role: Callable[[str], Role | None]
    """The role that this language's own conventions give a path, or None to leave it to the general rules."""

    recipes: Callable[[ChangeInRepo], Iterator[Recipe]]
    """A few ways to build the environment, the likeliest first. Each one's name is the same at every commit."""

    plan: Planner
    """How to run a change's tests, in an image of any of the recipes."""

    suite: Callable[[ChangeInRepo], list[str]]
    """All of the project's test files or packages after the change, named as in `TestPlan.files`."""

    new_dependencies: Callable[[ChangeInRepo], tuple[str, ...]]
    """The packages that the project needs at run time after the change and did not need before."""

    same_code: Callable[[str, str, str], bool]
    """Given a source file's path and its old and new text, whether they differ only in layout and comments."""

    examples: ExampleSyntax | None = None
    """How a statement's examples are cut from its tests. Without it, statements rest on people's words alone."""

    more_packages: Callable[[ChangeInRepo, Sequence[str], Sequence[ServiceKind]], Layer | None] | None = None
    """A layer with the packages, of those that the repository names, that give some modules or talk to some servers."""

    builds_submodules: bool = False
    """Whether its projects build their git submodules, whose files an image must then have."""

    regions: RegionFinder | None = None
    """Finds the tests that lie inside source files, if the language has such tests."""

    product_files: Callable[[Snapshot], frozenset[str]] | None = None
    """The files that look like tests by their path, but are product code by the test runner's settings."""

    is_test_file: Callable[[Snapshot, str], bool] | None = None
    """Whether a file that looks like source by its path is a test file by the test runner's settings."""

    def __reduce__(self) -> tuple[object, ...]:
        """Its functions cannot all be pickled, so a worker process looks it up."""
        return pkgutil.resolve_name("swestream_tui.ecosystems:for_language"), (min(self.languages.values()),)
