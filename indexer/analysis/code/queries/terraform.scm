; A definition has the name by which expressions refer to it: aws_vpc.main, var.region, local.tags.
(block
  . (identifier) @_type . (string_lit (template_literal) @owner) . (string_lit (template_literal) @name)
  . (block_start) @body
  (#eq? @_type "resource")) @define.resource
(block
  . (identifier) @owner . (string_lit (template_literal) @owner) . (string_lit (template_literal) @name)
  . (block_start) @body) @define.resource
(block . (identifier) @under.var . (string_lit (template_literal) @name) . (block_start) @body
  (#eq? @under.var "variable")) @define.variable
(block . (identifier) @owner . (string_lit (template_literal) @name) . (block_start) @body
  (#eq? @owner "output")) @define.variable
(block . (identifier) @owner . (string_lit (template_literal) @name) . (block_start) @body
  (#eq? @owner "module")) @define.module
(config_file
  (body
    (block . (identifier) @owner . (string_lit (template_literal) @name) . (block_start) @body) @define.resource))
(block . (identifier) @under.local (body (attribute . (identifier) @name) @define.variable)
  (#eq? @under.local "locals"))
(config_file (body (attribute . (identifier) @name) @define.variable))

(function_call . (identifier) @call)

(comment) @comment
[(string_lit) (quoted_template) (heredoc_template)] @string
[(template_interpolation) (template_directive)] @interpolation
