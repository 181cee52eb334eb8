"""Go: modules, tested with the standard `testing` package."""

from swestream_tui.ecosystems.go import layout, modules, plan, recipes, syntax
from swestream_tui.ecosystems.protocol import Ecosystem

ECOSYSTEM = Ecosystem(
    languages=layout.LANGUAGES,
    grammars=syntax.GRAMMARS,
    role=layout.role,
    recipes=recipes.ladder,
    plan=plan.plan,
    new_dependencies=modules.added,
    same_code=syntax.same_code,
)
