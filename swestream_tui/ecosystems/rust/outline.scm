; The outline of a Rust file. analysis/captures.py explains the captures.

[(line_comment) (block_comment)] @comment
[(use_declaration) (extern_crate_declaration) (mod_item !body)] @import
[(function_item) (closure_expression) (macro_definition)] @function
[(string_literal) (raw_string_literal)] @string
(call_expression arguments: (_) @arguments)

; Names. A macro's arguments are not parsed, so there a member is known by the token before it.
[(identifier) (field_identifier) (type_identifier) (shorthand_field_identifier)] @name
(field_expression field: (_) @name.member)
(scoped_identifier name: (_) @name.member)
(scoped_type_identifier name: (_) @name.member)
(token_tree ["." "::"] . (identifier) @name.member)
(field_initializer field: (_) @name.key)
(shorthand_field_initializer (identifier) @name.key)
(field_pattern name: (_) @name.key)
[(function_item name: (_) @name.bound) (struct_item name: (_) @name.bound) (enum_item name: (_) @name.bound)
 (trait_item name: (_) @name.bound) (type_item name: (_) @name.bound) (const_item name: (_) @name.bound)
 (static_item name: (_) @name.bound) (macro_definition name: (_) @name.bound) (field_declaration name: (_) @name.bound)
 (enum_variant name: (_) @name.bound) (mod_item name: (_) @name.bound)]
(_ pattern: [(identifier) @name.bound (tuple_pattern (identifier) @name.bound)])
(closure_parameters (identifier) @name.bound)

; Declarations
[(struct_item name: (_) @declaration.name) (enum_item name: (_) @declaration.name)
 (union_item name: (_) @declaration.name) (trait_item name: (_) @declaration.name)] @declaration @type
[(function_item name: (_) @declaration.name) (function_signature_item name: (_) @declaration.name)
 (type_item name: (_) @declaration.name) (const_item name: (_) @declaration.name)
 (static_item name: (_) @declaration.name) (field_declaration name: (_) @declaration.name)] @declaration
(enum_variant name: (_) @declaration.name) @declaration @public
(macro_definition name: (_) @declaration.name ["{" "("] @declaration.body) @declaration
((attribute_item (attribute (identifier) @attribute)) . (macro_definition) @public (#eq? @attribute "macro_export"))

(impl_item type: [
  (type_identifier) @declaration.owner
  (generic_type type: (_) @declaration.owner)
  (scoped_type_identifier name: (_) @declaration.owner)]) @declaration
(impl_item) @namespace
; What a trait declares, what implements it, and a variant's fields have no visibility of their own.
(trait_item body: (_ (_) @public))
(impl_item trait: (_) body: (_ (_) @public))
(enum_variant body: (_ (field_declaration) @public))

(_ parameters: (parameters) @declaration.parameters) @declaration
(self_parameter) @parameter.implicit
[(function_item body: (_) @declaration.body) (struct_item body: (field_declaration_list) @declaration.body)
 (enum_item body: (_) @declaration.body) (union_item body: (_) @declaration.body) (trait_item body: (_) @declaration.body)
 (const_item value: (_) @declaration.body) (static_item value: (_) @declaration.body)] @declaration
