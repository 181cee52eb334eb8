; The outline of a Python file. analysis/captures.py explains the captures.

(comment) @comment
(expression_statement [(string) (concatenated_string)] @comment)
[(import_statement) (import_from_statement) (future_import_statement)] @import
[(function_definition) (lambda)] @function
[(string) (concatenated_string)] @string
[(string_start) (string_end)] @string.quote
(interpolation) @string.code
(binary_operator operator: "+") @sum
(call arguments: (_) @arguments)
(keyword_argument) @arguments.keyword

; Names
(identifier) @name
(attribute attribute: (_) @name.member)
(keyword_argument name: (_) @name.key)
(pair key: (identifier) @name.key)
(_ name: (identifier) @name.bound)
(assignment left: (identifier) @name.bound)
(augmented_assignment left: (identifier) @name.bound)
(for_statement left: (identifier) @name.bound)
(for_in_clause left: (identifier) @name.bound)
(parameters (identifier) @name.bound)
(lambda_parameters (identifier) @name.bound)
(typed_parameter (identifier) @name.bound)
(as_pattern alias: (_ (identifier) @name.bound))
(pattern_list (identifier) @name.bound)
(tuple_pattern (identifier) @name.bound)
(list_pattern (identifier) @name.bound)
(list_splat_pattern (identifier) @name.bound)
(dictionary_splat_pattern (identifier) @name.bound)

; Declarations
(class_definition name: (_) @declaration.name body: (_) @declaration.body) @declaration @type
(function_definition
  name: (_) @declaration.name parameters: (_) @declaration.parameters body: (_) @declaration.body) @declaration
(assignment left: (identifier) @declaration.name) @declaration
(assignment left: (attribute attribute: (_) @declaration.name)) @declaration @member
(assignment right: (_) @declaration.body) @declaration
(import_from_statement
  name: [(dotted_name) @declaration.name (aliased_import alias: (_) @declaration.name)]) @declaration @reexport
(decorated_definition) @prefix

[(keyword_separator) (positional_separator)] @parameter.implicit
((parameters (identifier) @parameter.implicit) (#any-of? @parameter.implicit "self" "cls"))
