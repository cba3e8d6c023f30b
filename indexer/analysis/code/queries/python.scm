(class_definition name: (_) @name) @define.class
(function_definition name: (_) @name) @define.function
(assignment left: (identifier) @name right: (lambda body: (_) @body)) @define.function
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @define.type
(assignment
  left: (identifier) @name
  right: (call function: (_) @_maker arguments: (argument_list . (string)))
  (#match? @_maker "(^|[.])(namedtuple|NamedTuple|TypedDict|NewType|make_dataclass|(Int|Str)?Enum)$")) @define.type
(assignment left: (identifier) @name) @define.variable
(assignment left: [(pattern_list) (tuple_pattern) (list_pattern)] @names) @define.variable

(decorator) @decorator

; The grammar binds the star of `[*f()]` to the name.
(call
  function: [
    (identifier) @call
    (attribute attribute: (identifier) @call)
    (list_splat [(identifier) @call (attribute attribute: (identifier) @call)])
  ])
; It also reads `type(x).y = 1` as a type alias.
(type_alias_statement "type" @call.token)

(comment) @comment
(string) @string
(interpolation expression: (_) @interpolation)
(format_expression) @interpolation
[(import_statement) (import_from_statement) (future_import_statement)] @import
