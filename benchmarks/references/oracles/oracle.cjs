// Prints what the TypeScript checker knows of the files named on stdin, as the rows of ../truth.py.
// Options come from the working folder's tsconfig.json, if it has one. A call on `any` stays unbound.
const fs = require("fs");
const path = require("path");
const ts = require("typescript");

const names = fs.readFileSync(0, "utf8").split(/\r?\n/).filter(Boolean);
const program = ts.createProgram(names.map((name) => path.resolve(name)), {
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.Preserve,
  jsx: ts.JsxEmit.Preserve,
  ...optionsOf(path.resolve("tsconfig.json")),
  allowJs: true,
  noEmit: true,
});
const checker = program.getTypeChecker();
const rows = [];

const row = (...fields) => rows.push(fields.join("\t"));
const line = (node) => node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1;
const isType = (node) => ts.isClassLike(node) || ts.isInterfaceDeclaration(node);
const isMethod = (node) => ts.isMethodDeclaration(node) || ts.isMethodSignature(node);
const isStatic = (node) => ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Static;

// A file that only refers to other projects stands for the first of them.
function optionsOf(file) {
  const config = ts.readConfigFile(file, ts.sys.readFile).config ?? {};
  const { options, fileNames, projectReferences } = ts.parseJsonConfigFileContent(config, ts.sys, path.dirname(file));
  const first = !fileNames.length && projectReferences?.[0];
  return first ? optionsOf(ts.resolveProjectReferencePath(first)) : options;
}

// Declarations that merge are one type.
function id(node) {
  const first = (node.name && checker.getSymbolAtLocation(node.name)?.declarations?.find(isType)) || node;
  return `${path.relative(".", first.getSourceFile().fileName)}:${line(first)}:${first.name?.text ?? ""}`;
}

function typeIds(type) {
  const apparent = checker.getApparentType(checker.getNonNullableType(type));
  if (apparent.isUnionOrIntersection()) return apparent.types.flatMap(typeIds);
  return (apparent.getSymbol()?.declarations ?? []).filter(isType).map(id);
}

function ownerId(declaration) {
  if (ts.isBindingElement(declaration)) return ""; // may be a method taken from its object
  if (ts.isParameterPropertyDeclaration(declaration, declaration.parent)) return id(declaration.parent.parent);
  return declaration.parent && isType(declaration.parent) ? id(declaration.parent) : "-";
}

function printType(node) {
  for (const base of (node.heritageClauses ?? []).flatMap((clause) => clause.types)) {
    for (const parent of typeIds(checker.getTypeAtLocation(base))) row("supertype", id(node), parent);
  }
  for (const member of node.members.filter((each) => isMethod(each) && ts.isIdentifier(each.name))) {
    row("method", id(node), node.name?.text ?? "", member.name.text, isStatic(member) ? "static" : "");
  }
}

function printCall(file, callee) {
  while (ts.isNonNullExpression(callee) || ts.isParenthesizedExpression(callee)) callee = callee.expression;
  const name = ts.isPropertyAccessExpression(callee) ? callee.name : callee;
  if (!ts.isIdentifier(name)) return;
  const declarations = checker.getSymbolAtLocation(name)?.declarations ?? [];
  const owners = declarations.map(ownerId).filter(Boolean);
  let receivers = [];
  if (name !== callee && callee.expression.kind !== ts.SyntaxKind.SuperKeyword) {
    receivers = typeIds(checker.getTypeAtLocation(callee.expression));
    if (!receivers.length) receivers = owners;
  }
  const signature = declarations.some(isStatic) ? "static" : "";
  row("call", file, line(name), name.text, signature, owners.join("|"), receivers.join("|"));
}

for (const file of names) {
  row("file", file);
  ts.forEachChild(program.getSourceFile(path.resolve(file)), function visit(node) {
    if (isType(node)) printType(node);
    if (ts.isCallExpression(node) || ts.isNewExpression(node)) printCall(file, node.expression);
    if (ts.isTaggedTemplateExpression(node)) printCall(file, node.tag);
    ts.forEachChild(node, visit);
  });
}
console.log(rows.join("\n"));
