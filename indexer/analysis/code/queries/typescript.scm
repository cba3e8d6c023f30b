; Read before ecmascript.scm.

(abstract_class_declaration name: (_) @name) @define.class
(interface_declaration name: (_) @name) @define.interface
(type_alias_declaration name: (_) @name) @define.type
(enum_declaration name: (_) @name) @define.enum
(enum_body name: (property_identifier) @name @define.constant)
(enum_assignment name: (property_identifier) @name) @define.constant
(internal_module name: (_) @name) @define.namespace
(module name: [(identifier) @name (nested_identifier) @name (string (string_fragment) @name)]) @define.namespace

(variable_declarator name: (identifier) @name value: [(as_expression) (satisfies_expression)] @wrapped)
  @define.function
(return_statement (as_expression (function_expression name: (_) @name) @define.function))

; In a declaration file a signature is all there is.
(function_signature name: (_) @name) @define.function
(abstract_method_signature name: (property_identifier) @name) @define.method
(class_body (method_signature name: (property_identifier) @name) @define.method)
(interface_body (method_signature name: (property_identifier) @name) @define.method)
(interface_body (property_signature name: (property_identifier) @name) @define.variable)
(type_alias_declaration
  value: (object_type (method_signature name: (property_identifier) @name) @define.method))
(ambient_declaration (_ (variable_declarator name: (identifier) @name) @define.variable))
(ambient_declaration (statement_block (_ (variable_declarator name: (identifier) @name) @define.variable)))
(internal_module body: (_ (_ (variable_declarator name: (identifier) @name) @define.variable)))
(module body: (_ (_ (variable_declarator name: (identifier) @name) @define.variable)))
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name) @define.member
(optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name) @define.member

(public_field_definition
  name: [(property_identifier) (private_property_identifier)] @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @define.method
(public_field_definition name: (_) @name value: (call_expression) @wrapped) @define.method
(public_field_definition name: [(property_identifier) (private_property_identifier)] @name) @define.variable

"declare" @modifier

(call_expression
  function: (non_null_expression [(identifier) @call (member_expression property: (_) @call)]))
; The grammar binds the `await` of `await f<T>()` to the name.
(call_expression
  function: (await_expression [(identifier) @call (member_expression property: (_) @call)]))
