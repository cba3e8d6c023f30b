(namespace_definition name: (_) @name body: (_)) @define.namespace
(namespace_definition name: (_) @name !body) @define.open_namespace
(class_declaration name: (_) @name) @define.class
(interface_declaration name: (_) @name) @define.interface
(trait_declaration name: (_) @name) @define.trait
(enum_declaration name: (_) @name) @define.enum
(enum_case name: (_) @name) @define.constant
(function_definition name: (_) @name) @define.function
(method_declaration name: (_) @name) @define.method
(assignment_expression
  left: (variable_name (name) @name)
  right: [(anonymous_function body: (_) @body) (arrow_function body: (_) @body)]) @define.function
(const_declaration (const_element . (name) @name)) @define.constant
(property_declaration (property_element name: (variable_name (name) @name))) @define.variable
(property_promotion_parameter name: (variable_name (name) @name)) @define.member
(function_call_expression
  function: (name) @_function
  arguments: (arguments . (argument (_ . (string_content) @name .)))
  (#eq? @_function "define")) @define.constant

(attribute_list) @decorator

(function_call_expression function: [(name) @call (qualified_name (name) @call .)])
(member_call_expression name: (name) @call)
(nullsafe_member_call_expression name: (name) @call)
(scoped_call_expression name: (name) @call)
(object_creation_expression [(name) @call (qualified_name (name) @call .)])
(attribute [(name) @call (qualified_name (name) @call .)] parameters: (_))

(comment) @comment
[(string) (encapsed_string) (heredoc) (nowdoc) (text)] @string
(encapsed_string (expression) @interpolation)
(heredoc_body (expression) @interpolation)
[
  (namespace_use_declaration)
  (require_expression)
  (require_once_expression)
  (include_expression)
  (include_once_expression)
] @import
