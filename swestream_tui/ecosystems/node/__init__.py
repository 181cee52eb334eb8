"""JavaScript and TypeScript on Node.js."""

from swestream_tui.ecosystems.node import examples, layout, packages, plan, product, suite, syntax
from swestream_tui.ecosystems.node.recipes import Ladder
from swestream_tui.ecosystems.protocol import Ecosystem

ECOSYSTEM = Ecosystem(
    languages=layout.LANGUAGES,
    grammars=syntax.GRAMMARS,
    examples=examples.SYNTAX,
    role=layout.role,
    recipes=lambda subject: iter(Ladder(subject)),
    plan=plan.plan,
    suite=plan.suite,
    product_files=product.product_files,
    is_test_file=suite.is_test_by_settings,
    new_dependencies=packages.added,
    same_code=syntax.same_code,
)
