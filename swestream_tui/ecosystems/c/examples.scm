; The parts of a C test file that examples are cut from. analysis/examples/source.py explains the captures.

(comment) @comment
[(string_literal) (char_literal)] @string
[(number_literal) (true) (false) (null)] @constant
[(identifier) (type_identifier)] @name
(translation_unit) @scope

; Tests: functions that take nothing, or only cmocka's state, and those that a macro defines.
((function_definition
  type: (_)
  declarator: (function_declarator declarator: (identifier) @test.name parameters: (_) @parameters)
  body: (_) @test.body) @test
  (#match? @parameters "^\\(\\s*(void(\\s*\\*\\*\\s*\\w+)?)?\\s*\\)$"))
((function_definition
  declarator: (function_declarator declarator: (identifier) @test.name)
  body: (_) @test.body) @test
  (#eq? @test.name "main"))
((function_definition
  declarator: (function_declarator declarator: (identifier) @macro parameters: (parameter_list . (_) @test.name .))
  body: (_) @test.body) @test
  (#match? @macro "^[A-Z_]*TEST[A-Z_]*$"))
((expression_statement (call_expression function: (identifier) @callee)) @ending (#eq? @callee "PASS"))

; Checks
((call_expression function: (identifier) @callee) @check
  (#match? @callee "^(([A-Z]+_)?(ASSERT|CHECK|EXPECT|REQUIRE|VERIFY)|([a-z]+_)?assert|mu_check|(ok|is|check)$)"))
((call_expression function: (identifier) @call.name arguments: (_) @call.arguments)
  (#not-match? @call.name "^([A-Z_0-9]+$|([a-z]+_)?assert|mu_check|(ok|is|check|free|malloc|strcmp|strlen|memset)$)"))

; Definitions
(declaration declarator: [
  (identifier) @bound
  (_ declarator: (identifier) @bound)
  (_ declarator: (_ declarator: (identifier) @bound))
  (_ declarator: (_ declarator: (_ declarator: (identifier) @bound)))]) @binding
(declaration declarator: (init_declarator value: (initializer_list) @binding.value)) @binding
(function_definition type: (_) declarator: [
  (function_declarator declarator: (identifier) @bound)
  (pointer_declarator declarator: (function_declarator declarator: (identifier) @bound))]) @binding
(struct_specifier name: (_) @bound body: (_)) @binding
(type_definition declarator: (type_identifier) @bound) @binding
(preproc_def name: (_) @bound) @binding
(parameter_declaration declarator: [(identifier) @bound (_ (identifier) @bound)]) @binding

; Cases
(initializer_list) @list
