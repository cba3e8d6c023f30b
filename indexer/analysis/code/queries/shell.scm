(function_definition name: (_) @name) @define.function
(program (variable_assignment name: (variable_name) @name) @define.variable)
(program (declaration_command (variable_assignment name: (variable_name) @name)) @define.variable)

(command_name (word) @call)

(comment) @comment
[(string) (raw_string) (ansi_c_string) (heredoc_body)] @string
[(command_substitution) (expansion) (simple_expansion) (arithmetic_expansion)] @interpolation
(command name: (command_name) @_command (#any-of? @_command "source" ".")) @import
