"""JavaScript and TypeScript on Node.js."""

from collections.abc import Iterator

from swestream_tui.domain.change import Role
from swestream_tui.domain.recipe import Recipe, TestPlan
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.node import layout, packages, plan, syntax
from swestream_tui.ecosystems.node.recipes import Ladder
from swestream_tui.ecosystems.protocol import Ecosystem


class Node:
    languages = layout.LANGUAGES

    def role(self, path: str) -> Role | None:
        return layout.role(path)

    def recipes(self, subject: ChangeInRepo) -> Iterator[Recipe]:
        return iter(Ladder(subject))

    def plan(self, subject: ChangeInRepo) -> TestPlan:
        return plan.plan(subject)

    def new_dependencies(self, subject: ChangeInRepo) -> tuple[str, ...]:
        return packages.added(subject)

    def same_code(self, path: str, old: str, new: str) -> bool:
        return syntax.essence(old) == syntax.essence(new)


ECOSYSTEM: Ecosystem = Node()
