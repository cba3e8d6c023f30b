(class_definition name: (_) @name) @define.class
(mixin_declaration (identifier) @name (class_body) @body) @define.trait
(extension_declaration name: (_) @name) @define.class
(extension_declaration !name class: (type_identifier) @name) @define.scope
(extension_type_declaration name: (_) @name) @define.class
(representation_declaration name: (_) @name) @define.variable
(enum_declaration name: (_) @name) @define.enum
(enum_constant name: (_) @name) @define.constant
(type_alias (type_identifier) @name . (type_parameters)? . ["=" (formal_parameter_list)]) @define.type

; A body is the sibling of its signature.
((method_signature
  [
    (function_signature name: (_) @name)
    (getter_signature name: (_) @name)
    (setter_signature name: (_) @name)
    (operator_signature "operator" @name)
    (constructor_signature (identifier) @name . (formal_parameter_list))
    (factory_constructor_signature (identifier) @name . (formal_parameter_list))
  ]) @define.method
  . (function_body) @body)
((function_signature name: (_) @name) @define.function . (function_body) @body)
((getter_signature name: (_) @name) @define.function . (function_body) @body)
((setter_signature name: (_) @name) @define.function . (function_body) @body)
(program (function_signature name: (_) @name) @define.function)
(declaration
  [
    (function_signature name: (_) @name)
    (getter_signature name: (_) @name)
    (setter_signature name: (_) @name)
    (operator_signature "operator" @name)
    (constructor_signature (identifier) @name . (formal_parameter_list))
    (constant_constructor_signature (identifier) @name . (formal_parameter_list))
    (factory_constructor_signature (identifier) @name . (formal_parameter_list))
    (redirecting_factory_constructor_signature (identifier) @name . (formal_parameter_list))
  ]) @define.method
(declaration (initialized_identifier_list (initialized_identifier . (identifier) @name))) @define.variable
(declaration (static_final_declaration_list (static_final_declaration . (identifier) @name))) @define.constant
(program (initialized_identifier_list (initialized_identifier . (identifier) @name) @define.variable))
(program (static_final_declaration_list (static_final_declaration . (identifier) @name) @define.constant))

(annotation) @decorator
(program
  [(const_builtin) (final_builtin) (inferred_type) (type_identifier) (type_arguments) (nullable_type)] @modifier)

((identifier) @call . (selector . (argument_part)))
((selector (_ (identifier) @call)) . (selector . (argument_part)))
(cascade_section (cascade_selector (identifier) @call) . (argument_part))
(cascade_section (unconditional_assignable_selector (identifier) @call) . (argument_part))
(new_expression [(type_identifier) (identifier)] @call)
(const_object_expression [(type_identifier) (identifier)] @call)
(constructor_invocation [(type_identifier) (identifier)] @call)
((unconditional_assignable_selector (identifier) @call) . (selector . (argument_part)))
(annotation name: (identifier) @call (arguments))

[(comment) (documentation_comment)] @comment
(string_literal) @string
(template_substitution) @interpolation
[(import_or_export) (part_directive) (part_of_directive)] @import
