; What can be mutated in a C or C++ file. analysis/editable.py explains the captures.

(comment) @comment
(preproc_include) @import
(attribute_declaration) @annotation

; What runs at compile time cannot be made to fail when the tests run.
((function_definition body: (compound_statement) @function.body) @function
  (#not-match? @function "^[^({]*\\bconst(expr|eval)\\b"))
(function_definition type: (_) @function.result declarator: (function_declarator)) @function
(function_definition declarator: [(pointer_declarator) (reference_declarator)] @function.result) @function
(function_definition
  type: (_)
  declarator: [
    (function_declarator declarator: [(identifier) (field_identifier)] @function.name)
    (function_declarator declarator: (qualified_identifier name: (identifier) @function.name))
    (pointer_declarator (function_declarator declarator: [(identifier) (field_identifier)] @function.name))]) @function
(preproc_function_def name: (_) @function.name value: (_) @function.body) @function @macro
(return_statement (_) @returned)

((expression_statement (call_expression function: (_) @callee)) @assertion
  (#match? @callee "^(assert|(ASSERT|EXPECT|CHECK|REQUIRE|FAIL|ADD_FAILURE)\\w*)$"))
(throw_statement) @raise
((expression_statement (call_expression function: (_) @callee)) @raise (#match? @callee "^(std::)?(abort|exit)$"))

(if_statement condition: (condition_clause value: (expression) @condition))
(conditional_expression condition: (_) @condition)
[(binary_expression operator: _ @operator) (assignment_expression operator: _ @operator)]
[(number_literal) (true) (false)] @constant
(compound_statement [(expression_statement (_)) (throw_statement) (break_statement) (continue_statement)] @statement)
