; The grammar has no `body` field, so each kind has a pattern with a body before one without.
(class_declaration "interface" name: (_) @name (class_body) @body) @define.interface
(class_declaration "interface" name: (_) @name) @define.interface
(class_declaration name: (_) @name (enum_class_body) @body) @define.enum
(class_declaration name: (_) @name (class_body) @body) @define.class
(class_declaration name: (_) @name) @define.class
(object_declaration name: (_) @name (class_body) @body) @define.class
(object_declaration name: (_) @name) @define.class
(function_declaration name: (_) @name (function_body) @body) @define.function
(function_declaration name: (_) @name) @define.function
(secondary_constructor "constructor" @name (block) @body) @define.method
(secondary_constructor "constructor" @name) @define.method

(enum_entry (identifier) @name) @define.constant
(type_alias type: (_) @name) @define.type
(property_declaration
  (variable_declaration (identifier) @name)
  [(lambda_literal) @body (anonymous_function (function_body) @body)]) @define.function
(property_declaration
  (modifiers (property_modifier))
  (variable_declaration (identifier) @name)) @define.constant
(source_file (property_declaration (variable_declaration (identifier) @name)) @define.variable)
(class_body (property_declaration (variable_declaration (identifier) @name)) @define.variable)
(enum_class_body (property_declaration (variable_declaration (identifier) @name)) @define.variable)
(class_parameter ["val" "var"] . (identifier) @name) @define.variable

(annotation) @decorator
; At the top level the grammar may read `@Name(arguments)` as an expression of its own.
(source_file (annotated_expression) @decorator)
(annotated_expression (annotation (user_type (identifier) @call.token)))

(call_expression . [(identifier) @call (navigation_expression (identifier) @call .)])
; In `!f()` the grammar calls `!f`.
(call_expression . (unary_expression operator: ["!" "-"] argument: (identifier) @call))
(constructor_invocation (user_type) @call.path)
(infix_expression . (_) . (identifier) @call . (_))

[(line_comment) (block_comment)] @comment
[(string_literal) (multiline_string_literal) (character_literal)] @string
(interpolation) @interpolation
(import) @import
