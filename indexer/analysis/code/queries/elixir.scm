; Every definition is a call of a macro.
(call target: (identifier) @_macro (arguments . (alias) @name) (do_block) @body
  (#eq? @_macro "defprotocol")) @define.interface
(call target: (identifier) @_macro (arguments . (alias) @name) (do_block)? @body
  (#eq? @_macro "defmodule")) @define.module
(call target: (identifier) @_macro (arguments . (alias) @owner (keywords (pair value: (alias) @name)))
  (#eq? @_macro "defimpl")) @define.scope
(call target: (identifier) @_macro (arguments . (alias) @name .) (#eq? @_macro "defimpl")) @define.scope
(call
  target: (identifier) @_macro
  (arguments
    . [
      (identifier) @name
      (call target: (identifier) @name)
      (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")
    ])
  (do_block)? @body
  (#any-of? @_macro "def" "defp" "defdelegate" "defguard" "defguardp" "defn" "defnp")) @define.module_function
(call
  target: (identifier) @_macro
  (arguments
    . [
      (identifier) @name
      (call target: (identifier) @name)
      (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")
    ])
  (do_block)? @body
  (#any-of? @_macro "defmacro" "defmacrop")) @define.module_macro
(unary_operator
  operator: "@"
  operand: (call
    target: (identifier) @_attribute
    (arguments . (binary_operator left: [(identifier) @name (call target: (identifier) @name)])))
  (#any-of? @_attribute "type" "typep" "opaque")) @define.type
(unary_operator
  operator: "@"
  operand: (call
    target: (identifier) @_attribute
    (arguments
      . (binary_operator
        left: [(call target: (identifier) @name) (binary_operator left: (call target: (identifier) @name))])))
  (#any-of? @_attribute "callback" "macrocallback")) @define.module_function
(unary_operator
  operator: "@"
  operand: (call target: (identifier) @name)
  (#not-match? @name "^((module|type)?doc|(macro|optional_)?callbacks?|(module|describe)?tag|typep?|opaque|spec|impl)$")
  (#not-match? @name "^((after_|before_)?compile|behaviour|deprecated|derive|dialyzer|enforce_keys|external_resource|on_load)$"))
  @define.constant
(call
  target: (identifier) @_macro
  (arguments
    [
      (keywords (pair key: (_) @name) @define.variable)
      (list [(atom) @name @define.variable (keywords (pair key: (_) @name) @define.variable)])
    ])
  (#any-of? @_macro "defstruct" "defexception"))
(call target: (identifier) @_macro (arguments . (atom) @name)
  (#any-of? @_macro "field" "belongs_to" "has_one" "has_many" "many_to_many" "embeds_one" "embeds_many"))
  @define.variable

(unary_operator
  operator: "@"
  operand: (call target: (identifier) @_attribute)
  (#any-of? @_attribute "doc" "typedoc" "spec" "impl" "deprecated")) @decorator

(call
  target: (identifier) @call
  (#not-match? @call "^def(p|module|protocol|impl|macrop?|guardp?|delegate|struct|exception)?$")
  (#not-match? @call "^(if|unless|case|cond|for|with|try|receive|quote|unquote|alias|import|require|use)$"))
(call target: (dot right: (identifier) @call) (arguments))
(call target: (dot left: [(alias) (atom)] right: (identifier) @call))
(binary_operator operator: "|>" right: (identifier) @call)
(unary_operator operator: "@" operand: (call target: (identifier) @not_a_call))
(unary_operator
  operator: "@"
  operand: (call
    target: (identifier) @_attribute
    (arguments
      . (binary_operator
        left: [(call target: (_) @not_a_call) (binary_operator left: (call target: (_) @not_a_call))])))
  (#eq? @_attribute "spec"))

(comment) @comment
[(string) (charlist) (sigil)] @string
(interpolation) @interpolation
(call target: (identifier) @_macro (#any-of? @_macro "alias" "import" "require" "use")) @import
