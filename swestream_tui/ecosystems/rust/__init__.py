"""Rust: Cargo packages and workspaces, tested with the standard harness."""

from swestream_tui.ecosystems.protocol import Ecosystem
from swestream_tui.ecosystems.rust import cargo, examples, items, layout, modules, plan, recipes, selection, syntax

ECOSYSTEM = Ecosystem(
    languages=layout.LANGUAGES,
    grammars=syntax.GRAMMARS,
    examples=examples.SYNTAX,
    role=layout.role,
    recipes=recipes.ladder,
    plan=plan.plan,
    suite=selection.suite,
    new_dependencies=cargo.added,
    same_code=items.same_code,
    regions=items.FINDER,
    product_files=modules.product_files,
    is_test_file=modules.is_test_file,
)
