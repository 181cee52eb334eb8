"""C: Make, Autotools, CMake and Meson builds, with test programs and test scripts."""

from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.c import examples, layout, libraries, plan, recipes
from swestream_tui.ecosystems.c.project import Project
from swestream_tui.ecosystems.cpp.syntax import CPP, C, same_code
from swestream_tui.ecosystems.protocol import Ecosystem


def _new_dependencies(subject: ChangeInRepo) -> tuple[str, ...]:
    old, new = (libraries.packages(side, tests=False) for side in (subject.base, subject.merged))
    return tuple(sorted(new - old))


ECOSYSTEM = Ecosystem(
    languages=layout.LANGUAGES,
    grammars=(C, CPP),  # A header's suffix does not say which of the two it is written in.
    examples=examples.SYNTAX,
    role=layout.role,
    recipes=lambda subject: recipes.ladder(Project(subject)),
    plan=lambda subject, more=(): plan.plan(Project(subject), more),
    suite=lambda subject: Project(subject).suite,
    new_dependencies=_new_dependencies,
    same_code=same_code,
    builds_submodules=True,
)
