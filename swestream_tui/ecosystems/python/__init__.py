"""Python: pytest and unittest suites, installed with uv."""

from collections.abc import Iterator

from swestream_tui.domain.change import Role
from swestream_tui.domain.recipe import Recipe, TestPlan
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.protocol import Ecosystem
from swestream_tui.ecosystems.python import layout, manifests, plan, syntax
from swestream_tui.ecosystems.python.files import Folder
from swestream_tui.ecosystems.python.recipes import Ladder


class Python:
    languages = layout.LANGUAGES

    def role(self, path: str) -> Role | None:
        return layout.role(path)

    def recipes(self, subject: ChangeInRepo) -> Iterator[Recipe]:
        return iter(Ladder(subject))

    def plan(self, subject: ChangeInRepo) -> TestPlan:
        return plan.plan(subject)

    def new_dependencies(self, subject: ChangeInRepo) -> tuple[str, ...]:
        root = layout.project_root(subject)
        old, new = (manifests.read(Folder(side, root)).runtime for side in (subject.base, subject.merged))
        return tuple(sorted({found.name for found in new} - {found.name for found in old}))

    def same_code(self, path: str, old: str, new: str) -> bool:
        return syntax.same_code(old, new)


ECOSYSTEM: Ecosystem = Python()
