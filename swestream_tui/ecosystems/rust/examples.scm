; The parts of a Rust test file that examples are cut from. analysis/examples/source.py explains the captures.
; examples.py has respelt `#[test]` as a modifier, a macro's call as a function's, and `vec![...]` as `&[...]`.

[(line_comment) (block_comment)] @comment
[(string_literal) (raw_string_literal) (char_literal)] @string
[(integer_literal) (float_literal) (boolean_literal)] @constant
[(identifier) (type_identifier)] @name
(scoped_identifier name: (_) @member)
(scoped_type_identifier name: (_) @member)
[(source_file) (declaration_list)] @scope

; Tests
(function_item (function_modifiers ["default" (extern_modifier)]) name: (_) @test.name body: (_) @test.body) @test
(function_item (function_modifiers (extern_modifier (string_literal) @test.throws)))
(mod_item name: (_) @suite.name body: (_) @suite.body) @suite
((function_item (function_modifiers) body: (block (call_expression) @ending .)) (#eq? @ending "Ok(())"))
; A macro that declares a test from a name and a closure.
(source_file (expression_statement (call_expression
  arguments: (arguments . (identifier) @test.name . (closure_expression
    parameters: (_) @test.parameters body: (block) @test.body) .))) @test)

; Checks
((call_expression function: [(identifier) @callee (field_expression field: (_) @callee)]) @check
  (#match? @callee "^((debug_|prop_)?assert|panic$|unreachable$|eq[a-z_]+$|(check|verify|expect)_)"))
((macro_invocation macro: (_) @callee) @check (#match? @callee "assert"))
((call_expression
  function: [(identifier) @call.name (field_expression field: (_) @call.name) (scoped_identifier name: (_) @call.name)]
  arguments: (_) @call.arguments)
  (#not-match? @call.name "^((debug_)?assert|eq[a-z_]+$|(panic|format|Some|Ok|Err|unwrap|expect|to_string|into)$)"))
((call_expression function: (identifier) @callee arguments: (arguments . (_) . (string_literal) @remark .))
  (#eq? @callee "assert"))
((call_expression function: (identifier) @callee arguments: (arguments . (_) . (_) . (string_literal) @remark .))
  (#any-of? @callee "assert_eq" "assert_ne"))
((identifier) @snapshot (#match? @snapshot "^(assert_\\w*snapshot|expect_file|trybuild)$"))

; Definitions
(let_declaration pattern: [(identifier) @bound (_ (identifier) @bound)]) @binding
(let_declaration value: [(array_expression) @binding.value (reference_expression (array_expression) @binding.value)]) @binding
(expression_statement (assignment_expression left: (identifier) @bound)) @binding @effect
[(function_item name: (_) @bound) (struct_item name: (_) @bound) (enum_item name: (_) @bound)
 (trait_item name: (_) @bound) (type_item name: (_) @bound) (const_item name: (_) @bound)
 (static_item name: (_) @bound) (macro_definition name: (_) @bound)] @binding
(parameters (parameter pattern: (identifier) @bound)) @binding
(closure_parameters [(identifier) @bound (parameter pattern: (identifier) @bound)]) @binding
(use_declaration argument: [
  (scoped_identifier name: (_) @bound)
  (use_as_clause alias: (_) @bound)]) @binding @import
(use_declaration argument: (scoped_use_list list: (use_list [
  (identifier) @bound @import.item
  (scoped_identifier name: (_) @bound) @import.item
  (use_as_clause alias: (_) @bound) @import.item]))) @binding @import

; Cases
(array_expression !length) @list
(for_expression value: [
  (identifier) @looped
  (array_expression) @looped
  (reference_expression value: (_) @looped)
  (call_expression function: (field_expression value: (_) @looped))]) @loop
