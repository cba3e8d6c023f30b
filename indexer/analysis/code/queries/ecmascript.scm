; What JavaScript and TypeScript have in common.

(class_declaration name: (_) @name) @define.class
(function_declaration name: (_) @name) @define.function
(generator_function_declaration name: (_) @name) @define.function
(method_definition
  name: [
    (property_identifier) @name
    (private_property_identifier) @name
    (string (string_fragment) @name)
    (computed_property_name (member_expression property: (_) @name))
    (computed_property_name (identifier) @name)
  ]) @define.method

(variable_declarator
  name: (identifier) @name
  value: [
    (arrow_function body: (_) @body)
    (function_expression body: (_) @body)
    (generator_function body: (_) @body)
  ]) @define.function
(assignment_expression
  left: [(identifier) (member_expression)] @name
  right: [
    (arrow_function body: (_) @body)
    (function_expression body: (_) @body)
    (generator_function body: (_) @body)
  ]) @define.function
(pair
  key: [(property_identifier) @name (string (string_fragment) @name)]
  value: [
    (arrow_function body: (_) @body)
    (function_expression body: (_) @body)
    (generator_function body: (_) @body)
  ]) @define.method
(variable_declarator name: (identifier) @name value: (class body: (_) @body)) @define.class
(assignment_expression
  left: [(identifier) (member_expression)] @name
  right: (class body: (_) @body)) @define.class

; A function that is handed to a wrapper: `const Row = memo(() => ...)`.
(variable_declarator name: (identifier) @name value: [(call_expression) (parenthesized_expression)] @wrapped)
  @define.function
(assignment_expression left: (member_expression) @name right: (call_expression) @wrapped) @define.function
(pair key: (property_identifier) @name value: (call_expression) @wrapped) @define.method

; Expressions with a name of their own, where nothing binds them to another.
(arguments (function_expression name: (_) @name) @define.function)
(return_statement (function_expression name: (_) @name) @define.function)
(return_statement (class name: (_) @name) @define.class)
(arrow_function body: (class name: (_) @name) @define.class)
(parenthesized_expression (function_expression name: (_) @name) @define.function)

(program (lexical_declaration "const" (variable_declarator name: (identifier) @name) @define.constant))
(export_statement
  (lexical_declaration "const" (variable_declarator name: (identifier) @name) @define.constant))
(program (lexical_declaration "let" (variable_declarator name: (identifier) @name) @define.variable))
(program (variable_declaration (variable_declarator name: (identifier) @name) @define.variable))
(export_statement (_ (variable_declarator name: (identifier) @name) @define.variable))
(export_statement (_ (variable_declarator name: [(object_pattern) (array_pattern)] @names) @define.constant))
(program
  (lexical_declaration "const" (variable_declarator name: [(object_pattern) (array_pattern)] @names) @define.constant))
(program (_ (variable_declarator name: [(object_pattern) (array_pattern)] @names) @define.variable))
(program
  (expression_statement
    (assignment_expression left: (member_expression object: (_) @_module) @name) @define.variable)
  (#any-of? @_module "exports" "module.exports"))

(decorator) @decorator
["export" "default" "const" "let" "var"] @modifier

(call_expression function: [(identifier) @call (member_expression property: (_) @call)])
(new_expression constructor: [(identifier) @call (member_expression property: (_) @call)])

[(comment) (hash_bang_line)] @comment
[(string) (template_string) (regex)] @string
(template_substitution) @interpolation
(import_statement) @import
(export_statement source: (_)) @import
(variable_declarator
  value: [
    (call_expression function: (identifier) @_function)
    (member_expression object: (call_expression function: (identifier) @_function))
  ]
  (#eq? @_function "require")) @import
(call_expression function: (import)) @import
