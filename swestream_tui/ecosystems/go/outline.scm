; The outline of a Go file. analysis/captures.py explains the captures.

(comment) @comment
[(import_declaration) (package_clause)] @import
[(function_declaration) (method_declaration) (func_literal)] @function
[(interpreted_string_literal) (raw_string_literal)] @string
(binary_expression operator: "+") @sum
(call_expression arguments: (_) @arguments)

; Names
[(identifier) (blank_identifier) (field_identifier) (package_identifier) (type_identifier)] @name
(selector_expression field: (_) @name.member)
(qualified_type name: (_) @name.member)
(keyed_element . (literal_element (identifier) @name.key))
(_ name: [(identifier) (field_identifier) (type_identifier)] @name.bound)
(short_var_declaration left: (expression_list (identifier) @name.bound))
(range_clause left: (expression_list (identifier) @name.bound))

; Declarations
(type_spec name: (_) @declaration.name) @declaration @type
(type_alias name: (_) @declaration.name) @declaration
(function_declaration name: (_) @declaration.name) @declaration
(method_declaration name: (_) @declaration.name) @declaration
(method_elem name: (_) @declaration.name) @declaration
(field_declaration name: (field_identifier) @declaration.name) @declaration
(const_spec name: (identifier) @declaration.name) @declaration
(var_spec name: (identifier) @declaration.name) @declaration
(type_declaration) @prefix

(method_declaration
  receiver: (parameter_list (parameter_declaration type: [
    (type_identifier) @declaration.owner
    (pointer_type (type_identifier) @declaration.owner)
    (generic_type type: (_) @declaration.owner)
    (pointer_type (generic_type type: (_) @declaration.owner))]))) @declaration
(_ parameters: (parameter_list) @declaration.parameters) @declaration
(_ body: (block) @declaration.body) @declaration
(_ value: (expression_list) @declaration.body) @declaration
(_ type: [(struct_type (field_declaration_list) @declaration.body) (interface_type "{" @declaration.body)]) @declaration
