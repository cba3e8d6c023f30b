; Rendering a component calls it; a name in lower case is an HTML tag.
(jsx_opening_element
  name: [(identifier) @call (member_expression property: (_) @call)]
  (#match? @call "^[A-Z]"))
(jsx_self_closing_element
  name: [(identifier) @call (member_expression property: (_) @call)]
  (#match? @call "^[A-Z]"))

(jsx_text) @string
