; What only TypeScript adds to mutations.scm.

[(type_annotation) (type_predicate_annotation) (asserts_annotation) (type_parameters) (type_arguments)] @annotation
[(interface_declaration) (type_alias_declaration) (function_signature) (ambient_declaration)] @annotation
(export_statement [(interface_declaration) (type_alias_declaration) (function_signature)]) @annotation
[(accessibility_modifier) "readonly"] @annotation
(as_expression "as" @annotation)
(as_expression (_) @annotation .)
(non_null_expression "!" @annotation)
(_ return_type: (type_annotation (_) @function.result) body: (_)) @function
