; What can be mutated in a Rust file. analysis/editable.py explains the captures.

[(line_comment) (block_comment)] @comment
[(use_declaration) (extern_crate_declaration)] @import
; Lints and hints change no behaviour. Nor do tests, which stay in the fix where they cannot be split off.
((attribute_item (attribute (identifier) @attribute)) @annotation
  (#any-of? @attribute "allow" "warn" "deny" "expect" "inline" "must_use" "doc" "deprecated" "cold" "test"))
((attribute_item) @annotation (#eq? @annotation "#[cfg(test)]"))
((attribute_item) @attribute . [(mod_item) (function_item)] @annotation (#match? @attribute "^#\\[(cfg\\(test\\)|(\\w+::)?test)\\]"))

(function_item name: (_) @function.name body: (_) @function.body) @function
(function_item return_type: (_) @function.result) @function
(closure_expression body: (block) @function.body) @function
(macro_definition name: (_) @function.name . (macro_rule right: (_) @function.body)) @function @macro
(return_expression (_) @returned)
(function_item return_type: (_) body: (block (_) @returned .))

((expression_statement (macro_invocation macro: (_) @callee)) @assertion (#match? @callee "^(debug_)?assert"))
((expression_statement (macro_invocation macro: (_) @callee)) @raise (#eq? @callee "panic"))

; A condition with `let` in it cannot be negated.
(if_expression condition: (_expression) @condition)
(binary_expression operator: _ @operator)
(compound_assignment_expr operator: _ @operator)
[(integer_literal) (boolean_literal)] @constant
(expression_statement
  [(call_expression) (assignment_expression) (compound_assignment_expr) (try_expression) (await_expression)
   (break_expression) (continue_expression) (return_expression)] ";") @statement
