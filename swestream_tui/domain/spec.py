"""A finished task as one self-contained value."""

from dataclasses import dataclass

from swestream_tui.domain.recipe import Recipe, TestPlan
from swestream_tui.domain.resources import Limits

SPEC_VERSION = 1
"""The version of the fields of `TaskSpec`. It rises when an older release would misread a spec."""
GRADER_VERSION = 2
"""The version of the rules by which the grader tells a right solution from a wrong one."""


@dataclass(frozen=True, kw_only=True)
class TaskSpec:
    """All that it takes to set a task and to grade a solution. It refers to no workspace and to no setting."""

    version: int = SPEC_VERSION
    id: str
    repo: str
    language: str
    licence: str
    base_commit: str
    merge_commit: str
    merged_at: int
    """Seconds since the epoch."""
    statement: str
    fix: str
    test_patches: tuple[str, ...]
    """The hidden tests, in the order in which they are applied."""
    plan: TestPlan
    f2p: tuple[str, ...]
    p2p: tuple[str, ...]
    recipe: Recipe
    versions: tuple[str, ...]
    """The packages that the recipe installed, for the record."""
    image: str
    """The image's name. Building the recipe again gives the same name, but perhaps other content."""
    image_id: str
    """The digest of the image in which the task was proved. It is empty if that was never recorded."""
    limits: Limits
    time_limit: float
    """The seconds that one run of the tests may take."""
    grader_version: int
    """The version of the grader that proved the task."""

    @property
    def test_patch(self) -> str:
        return "".join(self.test_patches)
