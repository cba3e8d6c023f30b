(class_definition name: (_) @name) @define.class
(object_definition name: (_) @name) @define.class
(package_object name: (_) @name) @define.namespace
(trait_definition name: (_) @name) @define.trait
(enum_definition name: (_) @name) @define.enum
(simple_enum_case name: (_) @name) @define.constant
(full_enum_case name: (_) @name) @define.class
(type_definition name: (_) @name) @define.type
(function_definition name: (_) @name) @define.function
(function_declaration name: (_) @name) @define.function
(given_definition name: (_) @name body: (with_template_body)) @define.class
(given_definition name: (_) @name) @define.variable
(val_definition pattern: (identifier) @name value: (lambda_expression "=>" @body)) @define.function
(compilation_unit [(val_definition pattern: (identifier) @name) (var_definition pattern: (identifier) @name)] @define.variable)
(template_body
  [
    (val_definition pattern: [(identifier) @name (tuple_pattern (identifier) @name) (identifiers (identifier) @name)])
    (var_definition pattern: [(identifier) @name (tuple_pattern (identifier) @name) (identifiers (identifier) @name)])
    (val_declaration name: (_) @name)
    (var_declaration name: (_) @name)
  ] @define.variable)
(enum_body (val_definition pattern: (identifier) @name) @define.variable)
(class_parameter ["val" "var"] name: (_) @name) @define.variable
(class_definition "case" (class_parameters (class_parameter name: (_) @name) @define.variable))

(annotation) @decorator

(call_expression function: [(identifier) @call (field_expression field: (_) @call)])
(generic_function function: [(identifier) @call (field_expression field: (_) @call)])
(infix_expression operator: (identifier) @call)
(instance_expression . [(type_identifier) (generic_type) (stable_type_identifier)] @call.path)
(extends_clause type: (_) @call.path . (arguments))
(annotation name: (_) @call.path (arguments))

[(comment) (block_comment)] @comment
[(string) (interpolated_string) (character_literal)] @string
(interpolation) @interpolation
[(import_declaration) (export_declaration)] @import
