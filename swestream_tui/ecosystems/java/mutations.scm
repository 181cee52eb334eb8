; What can be mutated in a Java file. analysis/editable.py explains the captures.

[(line_comment) (block_comment)] @comment
(import_declaration) @import
((_ name: (identifier) @marker) @annotation
  (#match? @annotation "^@") (#any-of? @marker "Override" "Deprecated" "SuppressWarnings" "Nullable"))

(method_declaration type: (_) @function.result name: (_) @function.name body: (_) @function.body) @function
(return_statement (_) @returned)

(assert_statement) @assertion
((expression_statement (method_invocation) @call) @assertion (#match? @call "^(\\w+[.])*(assert\\w*|fail)[(]"))
((throw_statement) @assertion (#match? @assertion "^throw new Assertion"))
(throw_statement) @raise

(if_statement condition: (parenthesized_expression (_) @condition))
(ternary_expression condition: (_) @condition)
[(binary_expression operator: _ @operator) (assignment_expression operator: _ @operator)]
[(decimal_integer_literal) (true) (false)] @constant
(block [(expression_statement) (throw_statement) (break_statement) (continue_statement)] @statement)
(constructor_body (expression_statement) @statement)
