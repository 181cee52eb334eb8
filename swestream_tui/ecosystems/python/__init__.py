"""Python: pytest and unittest suites, installed with uv."""

from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.protocol import Ecosystem
from swestream_tui.ecosystems.python import doctests, examples, layout, manifests, plan, product, suite, syntax
from swestream_tui.ecosystems.python.additions import more_packages
from swestream_tui.ecosystems.python.files import Folder
from swestream_tui.ecosystems.python.recipes import Ladder
from swestream_tui.ecosystems.python.requirements import ITSELF


def _new_dependencies(subject: ChangeInRepo) -> tuple[str, ...]:
    root = layout.project_root(subject)
    old, new = (manifests.read(Folder(side, root)).runtime for side in (subject.base, subject.merged))
    return tuple(sorted({found.name for found in new} - {found.name for found in old} - {ITSELF}))


ECOSYSTEM = Ecosystem(
    languages=layout.LANGUAGES,
    grammars=syntax.GRAMMARS,
    examples=examples.SYNTAX,
    role=layout.role,
    recipes=lambda subject: iter(Ladder(subject)),
    more_packages=more_packages,
    plan=plan.plan,
    suite=suite.suite,
    regions=doctests.FINDER,
    product_files=product.product_files,
    is_test_file=suite.is_test_file,
    new_dependencies=_new_dependencies,
    same_code=syntax.same_code,
)
