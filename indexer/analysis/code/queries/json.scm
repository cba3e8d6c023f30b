(pair key: (string) @name) @define.key

(comment) @comment
