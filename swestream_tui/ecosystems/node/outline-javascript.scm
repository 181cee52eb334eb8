; What only JavaScript adds to outline.scm.

(formal_parameters (identifier) @name.bound)
(field_definition property: (_) @declaration.name) @declaration
