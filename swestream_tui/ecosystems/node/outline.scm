; The part of the outline that JavaScript and TypeScript share. analysis/captures.py explains the captures.

[(comment) (html_comment)] @comment
(expression_statement (string) @comment)
(import_statement) @import
[(function_declaration) (generator_function_declaration) (function_expression) (arrow_function) (method_definition)]
  @function
[(string) (template_string) (regex)] @string
(regex_flags) @string.quote
(template_substitution) @string.code
((call_expression function: [(identifier) (import)] @loader arguments: (arguments (_) @string.imported))
  (#any-of? @loader "require" "import"))
(binary_expression operator: "+") @sum
(arguments) @arguments

; Names
[(identifier) (property_identifier) (private_property_identifier) (statement_identifier)] @name
(shorthand_property_identifier_pattern) @name @name.member
(shorthand_property_identifier) @name @name.key
(member_expression property: (_) @name.member)
(pair_pattern key: (_) @name.member)
(pair key: (_) @name.key)
(_ name: (_) @name.bound)
(assignment_expression left: (identifier) @name.bound)
(augmented_assignment_expression left: (identifier) @name.bound)
(assignment_pattern left: (identifier) @name.bound)
(for_in_statement left: (identifier) @name.bound)
(array_pattern (identifier) @name.bound)
(rest_pattern (identifier) @name.bound)

; Declarations
(class_declaration name: (_) @declaration.name) @declaration @type
(function_declaration name: (_) @declaration.name) @declaration
(generator_function_declaration name: (_) @declaration.name) @declaration
(method_definition name: [(property_identifier) (private_property_identifier)] @declaration.name) @declaration
(variable_declarator name: (identifier) @declaration.name) @declaration
(export_specifier (_) @declaration.name .) @declaration
(assignment_expression left: (identifier) @declaration.name) @declaration
(assignment_expression left: (member_expression property: (_) @declaration.name)) @declaration @member
[(export_statement) (lexical_declaration)] @prefix

(_ value: [(arrow_function) (function_expression)] @declaration.inner) @declaration
(assignment_expression right: [(arrow_function) (function_expression)] @declaration.inner) @declaration
(_ parameters: (formal_parameters) @declaration.parameters) @declaration
(_ body: (_) @declaration.body) @declaration
(_ value: (_) @declaration.body) @declaration
(assignment_expression right: (_) @declaration.body) @declaration
