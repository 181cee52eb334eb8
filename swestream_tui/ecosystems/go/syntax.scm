; What syntax.py reads: tokens, imports and test functions.

(comment) @token.comment
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @token.string

; Relative paths name no module.
((import_spec path: (_ (_) @import)) (#match? @import "^\\w[\\w./~-]*$"))

((function_declaration name: (identifier) @name) @test
  (#match? @name "^(Test|Fuzz|Example)($|[^a-z])")
  (#not-eq? @name "TestMain"))
