; What only TypeScript adds to outline.scm.

(type_identifier) @name
(required_parameter pattern: (identifier) @name.bound)
(optional_parameter pattern: (identifier) @name.bound)

(abstract_class_declaration name: (_) @declaration.name) @declaration @type
(interface_declaration name: (_) @declaration.name) @declaration @type
(enum_declaration name: (_) @declaration.name) @declaration @type
(type_alias_declaration name: (_) @declaration.name) @declaration @type
(function_signature name: (_) @declaration.name) @declaration
(method_signature name: (property_identifier) @declaration.name) @declaration
(property_signature name: (property_identifier) @declaration.name) @declaration
(public_field_definition name: [(property_identifier) (private_property_identifier)] @declaration.name) @declaration
(enum_assignment name: (property_identifier) @declaration.name) @declaration
