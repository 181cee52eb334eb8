"""What differs between Maven and Gradle."""

from collections.abc import Callable
from datetime import date
from typing import Protocol

from swestream_tui.domain.snapshot import Snapshot

BuildFiles = dict[str, str]
"""The text of each file that defines a build, by its path from the build's root."""


class Tool(Protocol):
    name: str

    def root(self, snapshot: Snapshot, path: str) -> str | None:
        """The folder of the outermost build that a source file belongs to."""

    def files(self, snapshot: Snapshot, root: str) -> BuildFiles: ...

    def outline(self, files: BuildFiles) -> BuildFiles:
        """The same build without what has no bearing on its dependencies, so that commits can share a layer."""

    def dependencies(self, files: BuildFiles) -> set[str]:
        """What the project needs at run time, each as `group:artifact:version`."""

    def runs(self, files: BuildFiles, module: str) -> Callable[[str], bool]:
        """Tells whether the tool's usual test task runs the class in a file of that module."""

    def uses(self, files: BuildFiles) -> dict[str, set[str]]:
        """For each module that the build has by default, the others that it depends on. All are folders."""

    def test_inputs(self, files: BuildFiles) -> set[str]:
        """The files and folders, from the root, that the build names as tests, their settings or its own logic."""

    def packages(self, files: BuildFiles, day: date) -> list[tuple[str, range]]:
        """The tool's conda-forge packages, the likeliest first, each with the JDKs that it runs on."""
