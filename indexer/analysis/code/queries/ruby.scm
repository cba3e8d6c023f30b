; Where the body is empty, the signature stops at `end`.
(class name: (_) @name !body "end" @body) @define.class
(module name: (_) @name !body "end" @body) @define.module
(method name: (_) @name !body "end" @body) @define.function
(class name: (_) @name) @define.class
(module name: (_) @name) @define.module
(method name: (_) @name) @define.function
(singleton_method name: (_) @name) @define.method
(alias name: (_) @name) @define.function
(call
  !receiver
  method: (identifier) @_macro
  arguments: (argument_list (simple_symbol) @name)
  (#any-of? @_macro "attr_reader" "attr_writer" "attr_accessor" "cattr_accessor" "mattr_accessor" "class_attribute")) @define.variable
(call
  !receiver
  method: (identifier) @_macro
  arguments: (argument_list . (simple_symbol) @name)
  (#any-of? @_macro "define_method" "define_singleton_method" "alias_method" "scope")) @define.method
(call
  !receiver
  method: (identifier) @_macro
  arguments: (argument_list . (simple_symbol) @name)
  (#any-of? @_macro "belongs_to" "has_one" "has_many" "has_and_belongs_to_many" "attribute")) @define.variable
(call !receiver method: (identifier) @_macro arguments: (argument_list (simple_symbol) @name)
  (#eq? @_macro "delegate")) @define.method
(assignment
  left: (constant) @name
  right: (call receiver: (constant) @_maker method: (identifier) @_method block: (_)? @body)
  (#any-of? @_maker "Class" "Struct" "Data")
  (#any-of? @_method "new" "define")) @define.class
(assignment left: [(identifier) (constant)] @name right: (lambda body: (_) @body)) @define.function
(assignment left: [(constant) (scope_resolution)] @name) @define.constant

(call method: (identifier) @modifier (#any-of? @modifier "private" "protected" "public" "private_class_method")
  arguments: (argument_list . [(method) (singleton_method)]))

(call method: [(identifier) (constant)] @call)
; `Foo.new` calls the class, as `new Foo()` does elsewhere.
(call
  receiver: [(constant) @call (scope_resolution name: (_) @call)]
  method: (identifier) @_method
  (#eq? @_method "new"))

(comment) @comment
[(string) (heredoc_body) (regex) (string_array) (subshell)] @string
(interpolation) @interpolation
(call !receiver method: (identifier) @_method (#any-of? @_method "require" "require_relative")) @import
