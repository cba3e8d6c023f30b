(function_declaration name: (_) @name) @define.function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (_) @name) @define.method
(type_spec name: (_) @name type: (struct_type (field_declaration_list) @body)) @define.struct
(type_spec name: (_) @name type: (interface_type "{" @body)) @define.interface
(type_spec name: (_) @name) @define.type
(type_alias name: (_) @name) @define.type
(method_elem name: (_) @name) @define.method

(var_spec . name: (_) @name value: (expression_list . (func_literal body: (_) @body))) @define.function
(var_spec
  . name: (_) @name
  value: (expression_list . (call_expression function: (_) @_wrapper (argument_list . (func_literal body: (_) @body))))
  (#match? @_wrapper "^(sync[.]Once(Func|Values?)|http[.]HandlerFunc)$")) @define.function
(short_var_declaration
  left: (expression_list . (identifier) @name)
  right: (expression_list . (func_literal body: (_) @body))) @define.function
(const_spec (identifier) @name) @define.constant
(source_file (var_declaration (var_spec (identifier) @name) @define.variable))
(source_file (var_declaration (var_spec_list (var_spec (identifier) @name) @define.variable)))

["type" "const" "var"] @modifier

(call_expression
  function: [
    (identifier) @call
    (selector_expression field: (_) @call)
    (index_expression operand: [(identifier) @call (selector_expression field: (_) @call)])
  ])
; Without types, `f[T](x)` looks like a conversion.
(type_conversion_expression
  type: (generic_type type: [(type_identifier) @call (qualified_type name: (_) @call)]))

(comment) @comment
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @string
(import_declaration) @import
