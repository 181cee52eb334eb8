; The outline of a Java file. analysis/captures.py explains the captures.

[(line_comment) (block_comment)] @comment
[(import_declaration) (package_declaration)] @import
[(method_declaration) (constructor_declaration) (lambda_expression)] @function
(string_literal) @string
(binary_expression operator: "+") @sum
(argument_list) @arguments

; Names
[(identifier) (type_identifier)] @name
(method_invocation name: (_) @name.member)
(field_access field: (_) @name.member)
(_ name: (identifier) @name.bound)
(assignment_expression left: (identifier) @name.bound)
(inferred_parameters (identifier) @name.bound)
(type_parameter (type_identifier) @name.bound)
(type_pattern (identifier) @name.bound)
(record_pattern_component (identifier) @name.bound)

; Declarations
(class_declaration name: (_) @declaration.name) @declaration @type
(interface_declaration name: (_) @declaration.name) @declaration @type
(annotation_type_declaration name: (_) @declaration.name) @declaration @type
(enum_declaration name: (_) @declaration.name) @declaration @type
(record_declaration name: (_) @declaration.name) @declaration @type
(method_declaration name: (_) @declaration.name) @declaration
(constructor_declaration name: (_) @declaration.name) @declaration
(annotation_type_element_declaration name: (_) @declaration.name) @declaration
(variable_declarator name: (identifier) @declaration.name) @declaration
(enum_constant name: (_) @declaration.name) @declaration @public
(interface_body (_) @public)
[(field_declaration) (constant_declaration)] @prefix

(_ parameters: (formal_parameters) @declaration.parameters) @declaration
(_ body: (_) @declaration.body) @declaration
(variable_declarator value: (_) @declaration.body) @declaration
(annotation_type_element_declaration value: (_) @declaration.body) @declaration
(enum_constant arguments: (_) @declaration.body) @declaration
