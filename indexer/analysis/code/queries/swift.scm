(class_declaration declaration_kind: "extension" name: (_) @name) @define.scope
(class_declaration declaration_kind: "struct" name: (_) @name) @define.struct
(class_declaration declaration_kind: "enum" name: (_) @name) @define.enum
(class_declaration name: (type_identifier) @name) @define.class
(protocol_declaration name: (_) @name) @define.interface
(typealias_declaration "typealias" . (type_identifier) @name) @define.type
(associatedtype_declaration "associatedtype" . (type_identifier) @name) @define.type
(enum_entry name: (simple_identifier) @name) @define.constant
(macro_declaration "macro" . (simple_identifier) @name) @define.macro
(function_declaration "func" . (simple_identifier) @name) @define.function
(protocol_function_declaration "func" . (simple_identifier) @name) @define.method
; An operator. The grammar has the return type in the field `name` too.
(function_declaration name: _ @name (#match? @name "^[-+*/%=<>!&|^~?]+$")) @define.function
(init_declaration "init" @name) @define.method
(deinit_declaration "deinit" @name) @define.method
(subscript_declaration "subscript" @name (computed_property) @body) @define.method
(protocol_property_declaration (pattern (simple_identifier) @name)) @define.variable
(property_declaration (pattern . (simple_identifier) @name) value: (lambda_literal) @body) @define.function
(property_declaration (pattern . (simple_identifier) @name) (computed_property) @body) @define.variable
(source_file (property_declaration (pattern . (simple_identifier) @name)) @define.variable)
(class_body (property_declaration (pattern . (simple_identifier) @name)) @define.variable)
(enum_class_body (property_declaration (pattern . (simple_identifier) @name)) @define.variable)

(attribute) @decorator

; `a[i]` is a call to the grammar, and an operator before a call is bound to its name.
(call_expression
  . [
    (simple_identifier) @call.applied
    (navigation_expression suffix: (navigation_suffix suffix: (simple_identifier) @call.applied))
    (prefix_expression target: (simple_identifier) @call.applied)
    (_ rhs: (simple_identifier) @call.applied)
    (_ rhs: (navigation_expression suffix: (navigation_suffix suffix: (simple_identifier) @call.applied)))
  ])
(constructor_expression constructed_type: (user_type) @call.path)
(macro_invocation (simple_identifier) @call)

[(comment) (multiline_comment)] @comment
[(line_string_literal) (multi_line_string_literal) (raw_string_literal) (regex_literal)] @string
(interpolated_expression) @interpolation
(import_declaration) @import
