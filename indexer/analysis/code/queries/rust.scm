(function_item name: (_) @name) @define.function
(function_signature_item name: (_) @name) @define.function
(let_declaration pattern: (identifier) @name value: (closure_expression body: (_) @body)) @define.function
(struct_item name: (_) @name body: (ordered_field_declaration_list) ";" @body) @define.struct
(struct_item name: (_) @name) @define.struct
(union_item name: (_) @name) @define.struct
(enum_item name: (_) @name) @define.enum
(enum_variant name: (_) @name) @define.constant
(trait_item name: (_) @name) @define.trait
(type_item name: (_) @name) @define.type
(associated_type name: (_) @name) @define.type
(mod_item name: (_) @name) @define.namespace
(const_item name: (_) @name) @define.constant
(static_item name: (_) @name) @define.variable
(macro_definition name: (_) @name) @define.macro
(impl_item type: (_) @name) @define.scope

(attribute_item) @decorator

(call_expression
  function: [
    (identifier) @call
    (scoped_identifier name: (_) @call)
    (field_expression field: (_) @call)
    (generic_function
      function: [(identifier) @call (scoped_identifier name: (_) @call) (field_expression field: (_) @call)])
  ])
(macro_invocation macro: [(identifier) @call (scoped_identifier name: (_) @call)])
(token_tree [(identifier) (primitive_type) "default" "union"] @call.token)
(token_tree ["fn" "struct"] . (identifier) @not_a_call)

[(line_comment) (block_comment)] @comment
[(string_literal) (raw_string_literal) (char_literal)] @string
[(use_declaration) (extern_crate_declaration)] @import
