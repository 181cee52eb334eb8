; What syntax.py reads: tokens, imports, and the calls that declare suites and tests.

(comment) @token.comment
[(string) (template_string)] @token.string
(regex) @token.regex

(import_statement source: (string) @import)
(export_statement source: (string) @import)
(import_require_clause source: (string) @import)
(import_statement "type" source: (string) @import.type)
(export_statement "type" source: (string) @import.type)
((call_expression
  function: [(import) @loader (identifier) @loader (member_expression property: (_) @loader)]
  arguments: (arguments . (string) @import))
  (#any-of? @loader "import" "require" "requireActual"))

; it(...)
((call_expression function: (identifier) @callee arguments: (arguments) @arguments)
  (#any-of? @callee "describe" "context" "suite" "it" "test" "specify" "tape"))

; it.only(...), t.test.skip(...)
((call_expression
  function: (member_expression
    object: [(identifier) @callee (member_expression property: (_) @callee)]
    property: (_) @modifier)
  arguments: (arguments) @arguments)
  (#any-of? @callee "describe" "context" "suite" "it" "test" "specify" "tape")
  (#any-of? @modifier "only" "skip" "serial" "concurrent" "sequential"))

; t.test(...)
((call_expression
  function: (member_expression object: (identifier) @parent property: (_) @callee)
  arguments: (arguments) @arguments)
  (#any-of? @parent "t" "tap")
  (#any-of? @callee "describe" "context" "suite" "it" "test" "specify" "tape"))
