"""What the stages need to know about a language."""

from collections.abc import Iterator
from typing import Protocol

from swestream_tui.domain.change import Role
from swestream_tui.domain.recipe import Recipe, TestPlan
from swestream_tui.domain.snapshot import ChangeInRepo


class Unsupported(Exception):
    """The rules cannot handle this repository. The message says what they looked for."""


class Ecosystem(Protocol):
    @property
    def languages(self) -> dict[str, str]:
        """The language of each source file suffix, such as `{".py": "python"}`."""

    def role(self, path: str) -> Role | None:
        """The role that this language's own conventions give a path, or None to leave it to the general rules."""

    def recipes(self, subject: ChangeInRepo) -> Iterator[Recipe]:
        """A short ladder, the likeliest first. Each rung's name is the same at every commit."""

    def plan(self, subject: ChangeInRepo) -> TestPlan:
        """Runs the change's tests and those of the modules that it affects, in an image of any of the recipes."""

    def new_dependencies(self, subject: ChangeInRepo) -> tuple[str, ...]:
        """Packages that the project needs at run time after the change and did not need before."""

    def same_code(self, path: str, old: str, new: str) -> bool:
        """Whether two versions of a source file differ only in layout and comments."""
