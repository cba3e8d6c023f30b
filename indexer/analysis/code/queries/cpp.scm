; Read before c.scm.

(namespace_definition name: (_) @name) @define.namespace
(class_specifier name: (_) @name body: (_)) @define.class
(alias_declaration name: (_) @name) @define.type
(concept_definition name: (_) @name) @define.type

; TEST(Suite, Name) { ... }
(function_definition
  !type
  declarator: (function_declarator
    declarator: (identifier) @not_a_name
    parameters: (parameter_list
      . (parameter_declaration type: (_) @owner) . (parameter_declaration type: (_) @name) .))
  (#match? @not_a_name "^(TYPED_)?TEST(_[FP])?$")) @define.function
; BOOST_AUTO_TEST_CASE(name) { ... }
(function_definition
  !type
  declarator: (function_declarator
    declarator: (identifier) @not_a_name
    parameters: (parameter_list . (parameter_declaration type: (_) @name)))
  (#match? @not_a_name "^BOOST_\\w*TEST_CASE")) @define.function
(function_definition
  declarator: [(reference_declarator) (operator_cast) (qualified_identifier)] @name) @define.function
(declaration
  declarator: (init_declarator declarator: (identifier) @name value: (lambda_expression body: (_) @body)))
  @define.function
; A pure virtual method has no other definition.
(field_declaration
  declarator: [(function_declarator) (pointer_declarator) (reference_declarator)] @name
  default_value: (number_literal)) @define.method
(field_declaration (storage_class_specifier) declarator: (_) @name default_value: (_)) @define.variable
(template_declaration (declaration declarator: (init_declarator) @name) @define.variable)

(template_declaration ["template" (template_parameter_list) (requires_clause)] @modifier)

(call_expression
  function: [
    (qualified_identifier) @call.path
    (template_function) @call.path
    (field_expression field: [(template_method) (dependent_name) (qualified_identifier)] @call.path)
  ])
(new_expression type: [(type_identifier) (qualified_identifier) (template_type)] @call.path)

(using_declaration) @import
