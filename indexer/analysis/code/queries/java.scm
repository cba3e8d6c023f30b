(class_declaration name: (_) @name) @define.class
(record_declaration name: (_) @name) @define.class
(interface_declaration name: (_) @name) @define.interface
(annotation_type_declaration name: (_) @name) @define.interface
(enum_declaration name: (_) @name) @define.enum
(enum_constant name: (_) @name) @define.constant
(method_declaration name: (_) @name) @define.method
(constructor_declaration name: (_) @name) @define.method
(compact_constructor_declaration name: (_) @name) @define.method
(annotation_type_element_declaration name: (_) @name) @define.method
(record_declaration
  parameters: (formal_parameters
    [(formal_parameter name: (_) @name) (spread_parameter (variable_declarator name: (_) @name))] @define.variable))
(constant_declaration declarator: (variable_declarator name: (_) @name)) @define.constant
(field_declaration declarator: (variable_declarator name: (_) @name)) @define.variable

[(annotation) (marker_annotation)] @decorator

(method_invocation name: (_) @call)
(object_creation_expression
  type: [
    (type_identifier) @call
    (scoped_type_identifier (type_identifier) @call .)
    (generic_type [(type_identifier) @call (scoped_type_identifier (type_identifier) @call .)])
  ])
(annotation name: [(identifier) @call (scoped_identifier name: (_) @call)])

[(line_comment) (block_comment)] @comment
[(string_literal) (character_literal)] @string
(import_declaration) @import
