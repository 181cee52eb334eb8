"""Go: modules, tested with the standard `testing` package."""

from collections.abc import Iterator

from swestream_tui.domain.change import Role
from swestream_tui.domain.recipe import Recipe, TestPlan
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.go import layout, modules, plan, recipes, syntax
from swestream_tui.ecosystems.protocol import Ecosystem


class Go:
    languages = layout.LANGUAGES

    def role(self, path: str) -> Role | None:
        return layout.role(path)

    def recipes(self, subject: ChangeInRepo) -> Iterator[Recipe]:
        return recipes.ladder(subject)

    def plan(self, subject: ChangeInRepo) -> TestPlan:
        return plan.plan(subject)

    def new_dependencies(self, subject: ChangeInRepo) -> tuple[str, ...]:
        return modules.added(subject)

    def same_code(self, path: str, old: str, new: str) -> bool:
        return syntax.tokens(old) == syntax.tokens(new)


ECOSYSTEM: Ecosystem = Go()
