; C++ uses these patterns too. Macros, includes, comments and strings come from c/preprocessor.py.

(function_definition declarator: (function_declarator) @name) @define.function
(function_definition declarator: [(pointer_declarator) (parenthesized_declarator)] @name) @define.function
(struct_specifier name: (_) @name body: (_)) @define.struct
(union_specifier name: (_) @name body: (_)) @define.struct
(enum_specifier name: (_) @name body: (_)) @define.enum
(enumerator name: (_) @name) @define.constant
(type_definition declarator: (_) @name) @define.type
(translation_unit (declaration . (_) @_first declarator: (_) @name) @define.variable
  (#not-eq? @_first "extern"))
(declaration_list (declaration . (_) @_first declarator: (_) @name) @define.variable
  (#not-eq? @_first "extern"))

"typedef" @modifier

(call_expression function: [(identifier) @call (field_expression field: (field_identifier) @call)])
(call_expression
  function: (parenthesized_expression
    (pointer_expression argument: [(identifier) @call (field_expression field: (_) @call)])))
; A macro with one argument can look like a type and a name in brackets.
(function_definition type: (type_identifier) @call.token declarator: (parenthesized_declarator))
(declaration type: (type_identifier) @call.token declarator: (parenthesized_declarator))
