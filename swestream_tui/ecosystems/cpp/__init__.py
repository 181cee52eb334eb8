"""C++: CMake builds, with GoogleTest, Catch2, doctest or plain CTest."""

from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.cpp import examples, layout, plan, recipes, syntax
from swestream_tui.ecosystems.cpp.project import Project
from swestream_tui.ecosystems.protocol import Ecosystem, Unsupported


def _new_dependencies(subject: ChangeInRepo) -> tuple[str, ...]:
    try:
        project = Project(subject)
    except Unsupported:  # A recipe of the user's own may build what the rules cannot.
        return ()
    old, new = (project.lists(side, tests=False).packages() for side in (subject.base, subject.merged))
    return tuple(sorted(new - old))


ECOSYSTEM = Ecosystem(
    languages=layout.LANGUAGES,
    grammars=(syntax.CPP, syntax.C),
    examples=examples.SYNTAX,
    role=layout.role,
    recipes=lambda subject: recipes.ladder(Project(subject)),
    plan=lambda subject, more=(): plan.plan(Project(subject), more),
    suite=lambda subject: Project(subject).suite,
    new_dependencies=_new_dependencies,
    same_code=syntax.same_code,
    builds_submodules=True,
)
