; The parts of a JavaScript or TypeScript test file that examples are cut from.
; analysis/examples/source.py explains the captures.

(comment) @comment
[(string) (template_string) (regex)] @string
[(number) (true) (false) (null) (undefined)] @constant
[(identifier) (shorthand_property_identifier)] @name
[(program) (statement_block)] @scope

; Tests
((call_expression
  function: (_) @callee
  arguments: (arguments .
    [(string) (template_string) (binary_expression) (member_expression) (call_expression) (identifier)] @test.name
    (_ body: (statement_block) @test.body))) @test
  (#match? @callee "^(it|test|specify|tape|(t|s\\d?t|tap)\\.test)(\\.(only|serial|concurrent|sequential))?$"))
((call_expression
  function: (call_expression
    function: (member_expression object: (_) @each.instead property: (_) @marker)
    arguments: (arguments . (_) @each.rows)) @each
  arguments: (arguments . [(string) (template_string)] @test.name
    (_ parameters: (_) @test.parameters @each.names body: (statement_block) @test.body))) @test
  (#eq? @marker "each") (#any-of? @each.instead "it" "test"))
((call_expression
  function: (_) @callee
  arguments: (arguments . (string) @suite.name (_ body: (statement_block) @suite.body))) @suite
  (#match? @callee "^(describe|context|suite)(\\.\\w+)?$"))
((expression_statement (call_expression
  function: (identifier) @hook arguments: (arguments (_ body: (statement_block) @setup))))
  (#any-of? @hook "beforeEach" "beforeAll" "before" "setup"))
((program (expression_statement (call_expression function: (member_expression object: (identifier) @owner))) @setup.statement)
  (#not-match? @owner "^(describe|context|suite|it|test|t|tap|expect)$"))
(program (import_statement . (string)) @setup.statement)

; Checks
((call_expression function: (_) @callee) @check
  (#match? @callee "^(expect|assert|(s\\d?)?t(\\.\\w+|\\[.*\\])$|(check|verify)[A-Z]\\w*$)")
  (#not-match? @callee "\\.(end|plan|teardown|test)$"))
((expression_statement (call_expression function: (_) @callee)) @ending (#match? @callee "^(s\\d?)?t\\.end$"))
((call_expression function: (_) @callee arguments: (arguments . (_) . (_) . (string) @remark .))
  (#match? @callee "^((s\\d?)?t|assert)(\\.(\\w*[eE]quals?|is|same|throws)|\\[.throws.\\])$"))
((call_expression function: (_) @callee arguments: (arguments . (_) . (string) @remark .))
  (#match? @callee "^(((s\\d?)?t|assert)\\.(ok|notOk)|assert)$"))
((member_expression property: (_) @marker) @check (#eq? @marker "should"))
((call_expression
  function: [(identifier) @call.name (member_expression property: (_) @call.name)] @callee arguments: (_) @call.arguments)
  (#not-match? @callee "^(expect|assert|(s\\d?)?t\\.)|\\.should\\."))
(new_expression constructor: (identifier) @call.name arguments: (_) @call.arguments)
((property_identifier) @snapshot (#match? @snapshot "^(snapshot|matchSnapshot|to\\w*Match(ing|File)?Snapshot)$"))

; Definitions
(_ (variable_declarator name: [
  (identifier) @bound
  (object_pattern [(shorthand_property_identifier_pattern) @bound (pair_pattern value: (identifier) @bound)])
  (array_pattern (identifier) @bound)])) @binding
(_ (variable_declarator name: (identifier) value: (_) @binding.value)) @binding
(expression_statement (assignment_expression left: (identifier) @bound)) @binding @effect
(function_declaration name: (_) @bound) @binding
(class_declaration name: (_) @bound) @binding
(formal_parameters (_ . (identifier) @bound)) @binding
((formal_parameters (_) @bound) @binding (#match? @bound "^\\w+$"))
(arrow_function parameter: (identifier) @bound @binding)
(import_statement (import_clause [(identifier) @bound (namespace_import (identifier) @bound)])) @binding @import
(import_statement (import_clause (named_imports (import_specifier (identifier) @bound .) @import.item))) @binding @import

; Cases
(array) @list
(for_in_statement right: (_) @looped) @loop
((call_expression function: (member_expression object: (_) @looped property: (_) @marker)) @loop (#eq? @marker "forEach"))
(for_in_statement left: (_) @loop.item "of" body: (statement_block) @loop.body) @loop
((call_expression
  function: (member_expression property: (_) @marker)
  arguments: (arguments . (_
    [parameter: (identifier) @loop.item parameters: (formal_parameters . (_) @loop.item .)]
    body: (statement_block) @loop.body))) @loop
  (#eq? @marker "forEach"))
(for_in_statement left: (_) @generator.name "of" right: (_) @generator.rows body: (statement_block) @generator.body) @generator
((expression_statement (call_expression
  function: (member_expression object: (_) @generator.rows property: (_) @marker)
  arguments: (arguments . (_
    [parameter: (identifier) @generator.name parameters: (formal_parameters . (_) @generator.name .)]
    body: (statement_block) @generator.body)))) @generator
  (#eq? @marker "forEach"))
