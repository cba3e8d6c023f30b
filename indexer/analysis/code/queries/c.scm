; Macros and includes are read before parsing, by preprocessor.py. C++ uses these patterns too.

(function_definition declarator: (function_declarator) @name) @define.function
(function_definition declarator: [(pointer_declarator) (parenthesized_declarator)] @name) @define.function
(struct_specifier name: (_) @name body: (_)) @define.struct
(union_specifier name: (_) @name body: (_)) @define.struct
(enum_specifier name: (_) @name body: (_)) @define.enum
(enumerator name: (_) @name) @define.constant
(type_definition declarator: (_) @name) @define.type
(translation_unit (declaration declarator: (_) @name) @define.variable)
(declaration_list (declaration declarator: (_) @name) @define.variable)

"typedef" @modifier

(call_expression function: [(identifier) @call (field_expression field: (field_identifier) @call)])
(call_expression
  function: (parenthesized_expression
    (pointer_expression argument: [(identifier) @call (field_expression field: (_) @call)])))

(comment) @comment
[(string_literal) (char_literal)] @string
