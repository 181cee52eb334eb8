; What can be mutated in a Go file. analysis/editable.py explains the captures.

((comment) @comment (#not-match? @comment "^//(go:|export | [+]build)"))
(import_declaration) @import

(function_declaration name: (_) @function.name body: (_) @function.body) @function
(method_declaration name: (_) @function.name body: (_) @function.body) @function
(func_literal body: (_) @function.body) @function
(var_spec name: (_) @function.name value: (expression_list (func_literal) @function))
(_ result: (_) @function.result body: (_)) @function
(return_statement (_) @returned)

((expression_statement (call_expression function: (_) @callee)) @assertion
  (#match? @callee "^((t|tb|b|\\w+[.][tT])[.](Error|Fatal|Fail)|(assert|require)[.])"))
((expression_statement (call_expression function: (_) @callee)) @raise (#eq? @callee "panic"))

(if_statement condition: (_) @condition)
(binary_expression operator: _ @operator)
(assignment_statement operator: _ @operator)
[(int_literal) (true) (false)] @constant
(statement_list
  [(expression_statement) (assignment_statement) (inc_statement) (dec_statement) (defer_statement)
   (break_statement) (continue_statement)] @statement)
