; Read before ecmascript.scm.

(field_definition
  property: [(property_identifier) (private_property_identifier)] @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @define.method
(field_definition property: (_) @name value: (call_expression) @wrapped) @define.method
(field_definition property: [(property_identifier) (private_property_identifier)] @name) @define.variable
