// Prints the calls between a project's named functions as the TypeScript compiler resolves them, for accuracy_test.go.
// A function is known by "path:last line", on which overloads and decorators have no effect.
const path = require("path");
const ts = require("typescript");

const root = path.resolve(process.argv[2]);
const settings = ts.parseJsonConfigFileContent(ts.readConfigFile(path.join(root, "tsconfig.json"), ts.sys.readFile).config, ts.sys, root);
const names = ts.sys.readDirectory(root, [".ts", ".tsx"], ["**/node_modules", "**/*.d.ts"]);
const program = ts.createProgram(names, settings.options);
const checker = program.getTypeChecker();

function isNamedFunction(node) {
  if (ts.isFunctionDeclaration(node) || ts.isMethodDeclaration(node) || ts.isConstructorDeclaration(node) || ts.isAccessor(node)) {
    return Boolean(node.body);
  }
  const holder = node.parent;
  const isBound = holder && (holder.initializer === node || ts.isBinaryExpression(holder) && holder.right === node);
  return (ts.isArrowFunction(node) || ts.isFunctionExpression(node)) && isBound;
}

function placeOf(node) {
  const file = node.getSourceFile();
  return `${path.relative(root, file.fileName)}:${file.getLineAndCharacterOfPosition(node.end).line + 1}`;
}

function calleeOf(call) {
  let symbol = checker.getSymbolAtLocation(call.tagName ?? call.expression);
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  return (symbol?.declarations ?? []).map(declaration => declaration.initializer ?? declaration).find(isNamedFunction);
}

const functions = [], calls = [];
function visit(node, caller) {
  if (isNamedFunction(node)) {
    caller = placeOf(node);
    functions.push(caller);
  }
  const callee = caller && (ts.isCallExpression(node) || ts.isJsxOpeningLikeElement(node)) && calleeOf(node);
  if (callee) calls.push([caller, placeOf(callee)]);
  ts.forEachChild(node, child => visit(child, caller));
}
for (const name of names) visit(program.getSourceFile(name), null);
console.log(JSON.stringify({ functions, calls }));
