; The parts of a Go test file that examples are cut from. analysis/examples/source.py explains the captures.

(comment) @comment
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @string
[(int_literal) (float_literal) (true) (false) (nil)] @constant
[(identifier) (type_identifier)] @name
[(source_file) (statement_list)] @scope

; Tests
((function_declaration name: (_) @test.name body: (_) @test.body) @test (#match? @test.name "^Test"))
((method_declaration name: (_) @test.name body: (_) @test.body) @test (#match? @test.name "^Test"))
((expression_statement (call_expression
  function: (selector_expression) @callee
  arguments: (argument_list . (interpreted_string_literal) (func_literal body: (_) @section.body)))) @section
  (#eq? @callee "t.Run"))
((expression_statement (call_expression function: (_) @callee)) @docstring (#any-of? @callee "t.Parallel" "t.Helper"))

; Checks
((call_expression function: (_) @callee) @check
  (#match? @callee "^(t\\.(Error|Fatal|Fail)|assert|require\\.|(check|verify|expect)[A-Z])"))
((call_expression
  function: [(identifier) @call.name (selector_expression field: (_) @call.name)] @callee arguments: (_) @call.arguments)
  (#not-match? @callee "^(t|assert|require|fmt|reflect)\\.|^(len|recover|make)$"))

; Definitions
(short_var_declaration left: (expression_list (identifier) @bound)) @binding
(short_var_declaration right: (expression_list . (composite_literal body: (_) @binding.value) .)) @binding
(assignment_statement left: (expression_list (identifier) @bound)) @binding @effect
(assignment_statement right: (expression_list . (composite_literal body: (_) @binding.value) .)) @binding
(var_declaration [(var_spec name: (_) @bound) (_ (var_spec name: (_) @bound))]) @binding
(var_declaration (var_spec value: (expression_list . (composite_literal body: (_) @binding.value) .))) @binding
(const_declaration (const_spec name: (_) @bound)) @binding
(type_declaration (type_spec name: (_) @bound)) @binding
(function_declaration name: (_) @bound) @binding
(method_declaration receiver: (parameter_list (_ type: [(type_identifier) @bound (pointer_type (_) @bound)]))) @binding
(range_clause left: (expression_list (identifier) @bound)) @binding
(parameter_declaration name: (_) @bound) @binding

; Cases
(composite_literal type: [(slice_type) (map_type) (array_type) (implicit_length_array_type)] body: (_) @list)
(for_statement (range_clause right: [(identifier) @looped (composite_literal body: (_) @looped)])) @loop
(for_statement (range_clause left: (expression_list . (_) @loop.key . (_) @loop.item)) body: (_) @loop.body) @loop
(field_declaration name: (_) @field type: (_) @field.type)
((expression_statement (call_expression
  function: (selector_expression) @callee arguments: (argument_list (func_literal body: (_) @subtest.body)))) @subtest
  (#eq? @callee "t.Run"))
