"""Java: Maven and Gradle builds, with JUnit or TestNG."""

from collections.abc import Iterator

from swestream_tui.domain.change import Role
from swestream_tui.domain.recipe import Recipe, TestPlan
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems import curly
from swestream_tui.ecosystems.java import layout, plan, recipes
from swestream_tui.ecosystems.java.project import Project
from swestream_tui.ecosystems.protocol import Ecosystem, Unsupported


class Java:
    languages = layout.LANGUAGES

    def role(self, path: str) -> Role | None:
        return layout.role(path)

    def recipes(self, subject: ChangeInRepo) -> Iterator[Recipe]:
        return recipes.ladder(Project(subject))

    def plan(self, subject: ChangeInRepo) -> TestPlan:
        return plan.plan(Project(subject))

    def new_dependencies(self, subject: ChangeInRepo) -> tuple[str, ...]:
        try:
            project = Project(subject)
        except Unsupported:  # A recipe of the user's own may build what the rules cannot.
            return ()
        old, new = (project.tool.dependencies(project.build_files(side)) for side in (subject.base, subject.merged))
        return tuple(sorted(new - old))

    def same_code(self, path: str, old: str, new: str) -> bool:
        return curly.same_code(old, new)


ECOSYSTEM: Ecosystem = Java()
