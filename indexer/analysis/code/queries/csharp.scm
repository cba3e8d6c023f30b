(namespace_declaration name: (_) @name) @define.namespace
(file_scoped_namespace_declaration name: (_) @name) @define.open_namespace
(class_declaration name: (_) @name) @define.class
(record_declaration "struct" name: (_) @name) @define.struct
(record_declaration name: (_) @name) @define.class
(record_declaration (parameter_list (parameter name: (_) @name) @define.variable))
(struct_declaration name: (_) @name) @define.struct
(interface_declaration name: (_) @name) @define.interface
(enum_declaration name: (_) @name) @define.enum
(enum_member_declaration name: (_) @name) @define.constant
(delegate_declaration name: (_) @name) @define.type
(method_declaration name: (_) @name) @define.method
(constructor_declaration name: (_) @name) @define.method
(destructor_declaration name: (_) @name) @define.method
(operator_declaration operator: _ @name) @define.method
(conversion_operator_declaration "operator" @name) @define.method
(indexer_declaration "this" @name [(accessor_list) (arrow_expression_clause)] @body) @define.method
(local_function_statement name: (_) @name) @define.function
(property_declaration name: (_) @name [(accessor_list) (arrow_expression_clause)] @body) @define.variable
(event_declaration name: (_) @name) @define.variable
(event_field_declaration (variable_declaration (variable_declarator name: (_) @name))) @define.variable
(field_declaration
  (modifier) @_modifier
  (variable_declaration (variable_declarator name: (_) @name))
  (#eq? @_modifier "const")) @define.constant
(field_declaration (variable_declaration (variable_declarator name: (_) @name))) @define.variable

(attribute_list) @decorator

(invocation_expression
  function: [
    (identifier) @call.path
    (generic_name) @call.path
    (member_access_expression name: (_) @call.path)
    (member_binding_expression name: (_) @call.path)
  ])
(object_creation_expression type: (_) @call.path)
(primary_constructor_base_type type: (_) @call.path)
(base_list (_) @call.path . (argument_list))
(attribute name: (_) @call.path (attribute_argument_list))

(comment) @comment
[
  (string_literal)
  (verbatim_string_literal)
  (raw_string_literal)
  (interpolated_string_expression)
  (character_literal)
] @string
(interpolation) @interpolation
(using_directive) @import
