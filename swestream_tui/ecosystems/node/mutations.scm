; What can be mutated in a JavaScript or TypeScript file. analysis/editable.py explains the captures.

(comment) @comment
(import_statement) @import

(function_declaration name: (_) @function.name body: (_) @function.body) @function
(generator_function_declaration name: (_) @function.name body: (_) @function.body) @function
(method_definition name: (_) @function.name body: (_) @function.body) @function
[(function_expression body: (_) @function.body) (arrow_function body: (_) @function.body)] @function
(variable_declarator name: (identifier) @function.name value: [(function_expression) (arrow_function)] @function)
(pair key: (_) @function.name value: [(function_expression) (arrow_function)] @function)
(assignment_expression
  left: (member_expression property: (_) @function.name) right: [(function_expression) (arrow_function)] @function)
(return_statement (_) @returned)
(arrow_function body: (expression) @returned)
(yield_expression) @yield
[(true) (false) (unary_expression operator: "!")] @truth
(binary_expression operator: ["==" "===" "!=" "!==" "<" "<=" ">" ">=" "instanceof"]) @truth

((expression_statement) @assertion (#match? @assertion "^(await )?(assert\\w*|expect|t)[.(]"))
(throw_statement) @raise

(if_statement condition: (parenthesized_expression (_) @condition))
(ternary_expression condition: (_) @condition)
[(binary_expression operator: _ @operator) (augmented_assignment_expression operator: _ @operator)]
[(number) (true) (false)] @constant
(statement_block [(expression_statement) (throw_statement) (break_statement) (continue_statement)] @statement)
