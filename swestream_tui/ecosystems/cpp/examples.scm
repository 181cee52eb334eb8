; The parts of a C++ test file that examples are cut from. analysis/examples/source.py explains the captures.
; examples.py has respelt `TEST_CASE("title")` as a `switch`, and `SECTION("title")` as a `while`.

(comment) @comment
[(string_literal) (raw_string_literal) (char_literal)] @string
[(number_literal) (true) (false) (null)] @constant
[(identifier) (type_identifier)] @name
[(translation_unit) (declaration_list)] @scope

; Tests
(switch_statement
  condition: (condition_clause value: [
    (string_literal) @test.name
    (comma_expression left: (string_literal) @test.name)
    (binary_expression left: [(string_literal) @test.name (binary_expression left: (string_literal) @test.name)])])
  body: (_) @test.body) @test
((function_definition
  declarator: (function_declarator
    declarator: (identifier) @macro parameters: (parameter_list . (_) @test.fixture . (_) @test.name .))
  body: (_) @test.body) @test
  (#any-of? @macro "TEST" "TEST_F"))
(while_statement condition: (condition_clause value: (string_literal)) body: (_) @section.body) @section

; Checks
((call_expression function: (identifier) @callee) @check
  (#match? @callee "^((DOCTEST_|CATCH_|BOOST_)?(CHECK|REQUIRE|EXPECT_|ASSERT_|FAIL)|assert$)"))
((call_expression
  function: [(identifier) @call.name (field_expression field: (_) @call.name) (qualified_identifier name: (_) @call.name)]
  arguments: (_) @call.arguments)
  (#not-match? @call.name "^([A-Z_]+|assert|Approx)$"))

; Definitions
(declaration declarator: [
  (identifier) @bound
  (_ declarator: (identifier) @bound)
  (_ declarator: (_ (identifier) @bound))]) @binding
(declaration declarator: (init_declarator value: (initializer_list) @binding.value)) @binding
(function_definition type: (_) declarator: (function_declarator declarator: (identifier) @bound)) @binding
(struct_specifier name: (_) @bound body: (_)) @binding
(class_specifier name: (_) @bound body: (_)) @binding
(alias_declaration name: (_) @bound) @binding
(parameter_declaration declarator: [(identifier) @bound (_ (identifier) @bound)]) @binding

; Cases
(initializer_list) @list
(for_range_loop right: (_) @looped) @loop
