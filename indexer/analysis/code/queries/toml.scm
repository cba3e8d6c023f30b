(table . [(bare_key) (quoted_key) (dotted_key)] @name) @define.key
(table_array_element . [(bare_key) (quoted_key) (dotted_key)] @name) @define.key
(pair . [(bare_key) (quoted_key) (dotted_key)] @name) @define.key

(comment) @comment
