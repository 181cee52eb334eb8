; What syntax.py reads: tokens, the package, and methods with the scopes around them.

[(line_comment) (block_comment)] @token.comment
[(string_literal) (character_literal)] @token.string

(package_declaration [(identifier) (scoped_identifier)] @package)

(class_declaration name: (_) @class) @scope
(interface_declaration name: (_) @class) @scope
(annotation_type_declaration name: (_) @class) @scope
(enum_declaration name: (_) @class) @scope
(record_declaration name: (_) @class) @scope
(method_declaration name: (_) @method body: (_)) @scope
(constructor_declaration name: (_) @method) @scope
(object_creation_expression (class_body) @scope)
(enum_constant body: (_) @scope)
