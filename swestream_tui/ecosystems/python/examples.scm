; The parts of a Python test file that examples are cut from. analysis/examples/source.py explains the captures.

(comment) @comment
(assert_statement . (_) . (_) @remark)
(function_definition body: (block . (expression_statement (string)) @docstring))
(string) @string
[(integer) (float) (true) (false) (none)] @constant
(identifier) @name
((attribute object: (_) @owner attribute: (_) @member) (#not-eq? @owner "self"))
(keyword_argument name: (_) @member) @keyword
[(module) (block)] @scope

; Tests
((function_definition name: (_) @test.name parameters: (_) @test.parameters body: (_) @test.body) @test
  (#match? @test.name "(?i)^(test|check|it_|should)"))
(decorated_definition) @wrapper
(class_definition name: (_) @suite.name body: (_) @suite.body) @suite
((function_definition name: (_) @hook body: (_) @setup) (#any-of? @hook "setUp" "setup" "setup_method" "setUpClass"))

; Checks
(assert_statement) @check
((call function: [(identifier) @callee (attribute attribute: (_) @callee)]) @check
  (#match? @callee "^_?(assert|check_|verify_|raises$|warns$|deprecated_call$|fail$)"))
((call function: (attribute object: (identifier) @owner attribute: (_) @plain.name) arguments: (_) @plain.arguments) @plain
  (#eq? @owner "self"))
((call function: [(identifier) @call.name (attribute attribute: (_) @call.name)] arguments: (_) @call.arguments)
  (#not-match? @call.name "^(assert|raises$|warns$|approx$|fail$|subTest$|param$)"))
((identifier) @snapshot (#match? @snapshot "^(snapshot|golden|hexdigest|\\w+_regression)$"))

; Definitions
(expression_statement (assignment left: (identifier) @bound)) @binding
(expression_statement (assignment left: [(pattern_list (identifier) @bound) (tuple_pattern (identifier) @bound)])) @binding
((expression_statement (assignment left: (attribute object: (_) @owner attribute: (_) @bound))) @binding
  (#eq? @owner "self"))
(expression_statement (assignment left: (identifier) right: (_) @binding.value)) @binding
(function_definition name: (_) @bound) @binding
(class_definition name: (_) @bound) @binding
(decorated_definition definition: (_ name: (_) @bound)) @binding @effect
(as_pattern_target (identifier) @bound) @binding
(for_statement left: [(identifier) @bound (_ (identifier) @bound)] @binding)
(parameters [(identifier) @bound (_ . (identifier) @bound)]) @binding
(import_statement name: [(dotted_name . (_) @bound) (aliased_import alias: (_) @bound)]) @binding @import
(import_from_statement name: [(dotted_name (_) @bound) (aliased_import alias: (_) @bound)] @import.item) @binding @import
((decorated_definition
  (decorator) @marker
  definition: (function_definition body: (block . (return_statement (_) @fixture.value) .))) @binding
  (#match? @marker "fixture"))
((attribute object: (identifier) @receiver attribute: (_) @receiver.member)
  (#eq? @receiver "self") (#not-match? @receiver.member "^(assert|fail|subTest|addCleanup|skipTest)"))
((parameters . (identifier) @receiver) (#eq? @receiver "self"))

; Cases
((decorator (call
  function: (attribute attribute: (_) @marker) arguments: (argument_list . (_) @each.names . (_) @each.rows))) @each
  (#eq? @marker "parametrize"))
[(list) (tuple)] @list
((call function: (attribute attribute: (_) @marker) arguments: (_) @row.values) @row (#eq? @marker "param"))
(for_statement right: (_) @looped) @loop
(for_statement left: (_) @loop.item body: (_) @loop.body) @loop
((with_statement (with_clause . (_) @marker .) body: (_) @subtest.body) @subtest (#match? @marker "^(self\\.subTest|subtests\\.test)\\("))
