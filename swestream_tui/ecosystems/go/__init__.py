"""Go: modules, tested with the standard `testing` package."""

from swestream_tui.ecosystems.go import examples, layout, modules, plan, protection, recipes, selection, syntax
from swestream_tui.ecosystems.protocol import Ecosystem

ECOSYSTEM = Ecosystem(
    languages=layout.LANGUAGES,
    grammars=syntax.GRAMMARS,
    examples=examples.SYNTAX,
    role=layout.role,
    recipes=recipes.ladder,
    plan=plan.plan,
    suite=selection.suite,
    new_dependencies=modules.added,
    same_code=syntax.same_code,
    product_files=protection.product_files,
)
