; Where the body is empty, the signature stops at `end`.
(function_declaration name: (_) @name !body "end" @body) @define.function
(function_declaration name: (_) @name) @define.function
(assignment_statement
  (variable_list . [(identifier) (dot_index_expression)] @name)
  (expression_list . (function_definition (parameters) . _ @body))) @define.function
(field
  name: [(identifier) @name (string (string_content) @name)]
  value: (function_definition (parameters) . _ @body)) @define.method
(chunk (variable_declaration (assignment_statement (variable_list name: (identifier) @name)) @define.variable))
(chunk (variable_declaration (variable_list name: (identifier) @name) @define.variable))
(chunk
  (assignment_statement (variable_list name: [(identifier) (dot_index_expression)] @name)) @define.variable)

"local" @modifier

(function_call
  name: [
    (identifier) @call
    (dot_index_expression field: (_) @call)
    (method_index_expression method: (_) @call)
  ])

[(comment) (hash_bang_line)] @comment
(string) @string
(assignment_statement
  (expression_list
    . [
      (function_call name: (identifier) @_function)
      (dot_index_expression table: (function_call name: (identifier) @_function))
    ] .)
  (#eq? @_function "require")) @import
