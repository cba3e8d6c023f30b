"""TypeScript and JavaScript, in layers: expressions, modules, JSDoc, functions, classes, statements."""
