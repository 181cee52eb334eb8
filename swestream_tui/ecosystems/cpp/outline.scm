; The outline of a C or C++ file. analysis/captures.py explains the captures.

(comment) @comment
[(preproc_include) (using_declaration)] @import
[(function_definition) (lambda_expression)] @function
[(string_literal) (raw_string_literal) (concatenated_string) (system_lib_string)] @string
(raw_string_delimiter) @string.quote
(binary_expression operator: "+") @sum
(call_expression arguments: (_) @arguments)

; Names
[(identifier) (field_identifier) (namespace_identifier) (statement_identifier) (type_identifier)] @name
(field_expression field: (_) @name.member)
(qualified_identifier name: (_) @name.member)
(field_designator (_) @name.key)
(template_function name: (_) @name.plain)
(template_method name: (_) @name.plain)
(template_type name: (_) @name.plain)
(_ name: (_) @name.bound)
(_ declarator: (_) @name.bound)
(assignment_expression left: (identifier) @name.bound)
(preproc_params (identifier) @name.bound)
(variadic_declarator (identifier) @name.bound)
(type_parameter_declaration (type_identifier) @name.bound)
(variadic_type_parameter_declaration (type_identifier) @name.bound)

; Declarations
(class_specifier name: [(type_identifier) (qualified_identifier)] @declaration.name body: (_)) @declaration @type
(struct_specifier name: [(type_identifier) (qualified_identifier)] @declaration.name body: (_)) @declaration @type
(enum_specifier name: [(type_identifier) (qualified_identifier)] @declaration.name body: (_)) @declaration @type
(function_definition declarator: (_) @declaration.name @declaration.inner) @declaration
(declaration declarator: (_) @declaration.name @declaration.inner) @declaration
(field_declaration declarator: (_) @declaration.name @declaration.inner) @declaration
(type_definition declarator: (_) @declaration.name @declaration.inner) @declaration
(alias_declaration name: (_) @declaration.name) @declaration
(enumerator name: (_) @declaration.name) @declaration
(preproc_def name: (_) @declaration.name) @declaration
(preproc_function_def name: (_) @declaration.name) @declaration
[(template_declaration) (field_declaration)] @prefix
(namespace_definition) @namespace
(namespace_definition name: (_) @declaration.owner) @declaration

; The way down to the name in a declarator such as `*Shelf::take(int n)`.
(array_declarator declarator: (_) @declaration.inner) @declaration
(function_declarator declarator: (_) @declaration.inner) @declaration
(init_declarator declarator: (_) @declaration.inner) @declaration
(pointer_declarator declarator: (_) @declaration.inner) @declaration
(attributed_declarator . (_) @declaration.inner) @declaration
(parenthesized_declarator (_) @declaration.inner .) @declaration
(reference_declarator (_) @declaration.inner) @declaration
(structured_binding_declarator (_) @declaration.inner .) @declaration
(qualified_identifier name: (_) @declaration.inner) @declaration
(qualified_identifier scope: (_) @declaration.owner) @declaration

(_ parameters: [(parameter_list) (preproc_params)] @declaration.parameters) @declaration
(operator_cast declarator: (_ parameters: (_) @declaration.parameters)) @declaration
(_ body: (_) @declaration.body) @declaration
(_ value: (_) @declaration.body) @declaration
(field_declaration default_value: (_) @declaration.body) @declaration
(function_definition (field_initializer_list) @declaration.body) @declaration
