; What can be mutated in a Python file. analysis/editable.py explains the captures.

(comment) @comment
(expression_statement [(string) (concatenated_string)] @comment)
[(import_statement) (import_from_statement) (future_import_statement)] @import
(_ [":" "->"] @annotation . (type))
(type) @annotation
(function_definition type_parameters: (_) @annotation)
((if_statement condition: (_) @flag !alternative) @annotation (#match? @flag "TYPE_CHECKING$"))
((decorated_definition (decorator) @decorator) @annotation (#match? @decorator "[@.]overload$"))

(function_definition name: (_) @function.name body: (_) @function.body) @function
(function_definition return_type: (_) @function.result) @function
(return_statement (_) @returned)
(yield) @yield
[(comparison_operator) (not_operator) (true) (false)] @truth
((call function: (identifier) @callee) @truth (#any-of? @callee "all" "any" "bool" "isinstance"))

(assert_statement) @assertion
((expression_statement (call function: (_) @callee)) @assertion (#match? @callee "(^|[.])_?(assert\\w*|fail)$"))
((raise_statement) @assertion (#match? @assertion "^raise AssertionError"))
(raise_statement) @raise

[(if_statement condition: (_) @condition) (elif_clause condition: (_) @condition)]
(conditional_expression . (_) . (_) @condition)
(if_clause (_) @condition)
(comparison_operator operators: _ @operator)
[(binary_operator operator: _ @operator) (boolean_operator operator: _ @operator)]
(augmented_assignment operator: _ @operator)
[(integer) (true) (false)] @constant
(expression_statement [(call) (await) (assignment right: (_)) (augmented_assignment)]) @statement
[(raise_statement) (break_statement) (continue_statement) (delete_statement)] @statement
