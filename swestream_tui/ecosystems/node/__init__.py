"""JavaScript and TypeScript on Node.js."""

from swestream_tui.ecosystems.node import layout, packages, plan, syntax
from swestream_tui.ecosystems.node.recipes import Ladder
from swestream_tui.ecosystems.protocol import Ecosystem

ECOSYSTEM = Ecosystem(
    languages=layout.LANGUAGES,
    grammars=syntax.GRAMMARS,
    role=layout.role,
    recipes=lambda subject: iter(Ladder(subject)),
    plan=plan.plan,
    new_dependencies=packages.added,
    same_code=syntax.same_code,
)
