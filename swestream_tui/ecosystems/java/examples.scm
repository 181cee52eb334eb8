; The parts of a Java test file that examples are cut from. analysis/examples/source.py explains the captures.

[(line_comment) (block_comment)] @comment
[(string_literal) (character_literal)] @string
[(decimal_integer_literal) (decimal_floating_point_literal) (hex_integer_literal) (true) (false) (null_literal)] @constant
[(identifier) (type_identifier)] @name
(method_invocation object: (_) name: (_) @member)
(field_access field: (_) @member)
[(program) (class_body)] @scope

; Tests
(method_declaration type: (void_type) name: (_) @test.name parameters: (_) @test.parameters body: (_) @test.body) @test
((element_value_pair key: (_) @marker value: (_) @test.throws) (#any-of? @marker "expected" "expectedExceptions"))
(class_declaration name: (_) @suite.name body: (_) @suite.body) @suite
((method_declaration (modifiers (marker_annotation name: (_) @hook)) body: (_) @setup)
  (#match? @hook "^Before(Each|All|Class|Method)?$"))

; Checks
((method_invocation name: (_) @callee) @check (#match? @callee "^(assert|fail$|verify|check[A-Z]|expect)"))
(assert_statement) @check
((method_invocation name: (_) @call.name arguments: (_) @call.arguments)
  (#not-match? @call.name "^(assert|fail$|equals$|is[A-Z]\\w*To$|contains|has[A-Z])"))
(object_creation_expression type: (type_identifier) @call.name arguments: (_) @call.arguments)

; Definitions
(_ declarator: (variable_declarator name: (_) @bound)) @binding
(_ declarator: (variable_declarator value: (array_initializer) @binding.value)) @binding
(expression_statement (assignment_expression left: (identifier) @bound)) @binding @effect
(method_declaration name: (_) @bound) @binding
(class_declaration name: (_) @bound) @binding
(enum_declaration name: (_) @bound) @binding
(interface_declaration name: (_) @bound) @binding
(record_declaration name: (_) @bound) @binding
(formal_parameter name: (_) @bound) @binding

; Cases
((method_declaration
  (modifiers (annotation name: (_) @marker
    arguments: (annotation_argument_list (element_value_pair value: (element_value_array_initializer) @each.rows))) @each)
  parameters: (_) @each.names)
  (#eq? @marker "ValueSource"))
((method_declaration
  (modifiers (annotation name: (_) @marker arguments: (annotation_argument_list . (string_literal) @each.rows .)) @each)
  parameters: (_) @each.names)
  (#eq? @marker "MethodSource"))
((method_invocation arguments: (_) @row.values) @row (#match? @row "^(Arguments\\.(of|arguments)|arguments)\\("))
([(marker_annotation name: (_) @marker) (annotation name: (_) @marker)] @each.marker (#eq? @marker "ParameterizedTest"))
[(array_initializer) (element_value_array_initializer)] @list
(enhanced_for_statement value: (_) @looped) @loop
