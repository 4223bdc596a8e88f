// Prints the definitions that TypeScript's parser finds. Each framework's own compiler finds a component's scripts.
const fs = require("fs");
const ts = require("typescript");

async function scripts(path, text) {
  if (path.endsWith(".vue")) {
    const { script, scriptSetup } = require("@vue/compiler-sfc").parse(text).descriptor;
    return [script, scriptSetup].filter(Boolean).map((it) => it.content);
  } else if (path.endsWith(".svelte")) {
    const { module, instance } = require("svelte/compiler").parse(text, { modern: true });
    return [module, instance].filter(Boolean).map((it) => text.slice(it.content.start, it.content.end));
  } else if (path.endsWith(".astro")) {
    const within = (node) => {
      if (node.type === "frontmatter") return [node.value];
      const children = node.children ?? [];
      return node.name === "script" ? children.map((it) => it.value) : children.flatMap(within);
    };
    return within((await require("@astrojs/compiler").parse(text)).ast);
  }
  return [text];
}

const isLambda = (node) => ts.isArrowFunction(node) || ts.isFunctionExpression(node);
const isType = (node) =>
  ts.isClassLike(node) || ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node) || ts.isEnumDeclaration(node);
const isFunction = (node) =>
  ts.isFunctionDeclaration(node) || ts.isMethodDeclaration(node) || ts.isAccessor(node) || ts.isConstructorDeclaration(node);
const takesLambda = (node) => ts.isCallExpression(node) && node.arguments.some((it) => isLambda(it) || takesLambda(it));

// The name and the value of a variable, a property, an assignment or a default export.
function binding(node) {
  if (ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.EqualsToken) {
    return [(node.left.name ?? node.left).text, node.right];
  } else if (ts.isExportAssignment(node)) {
    return [node.expression.name?.text ?? "default", node.expression];
  }
  const binds = ts.isVariableDeclaration(node) || ts.isPropertyAssignment(node) || ts.isPropertyDeclaration(node);
  return binds ? [node.name.text, node.initializer] : [];
}

// A function without a name may wrap a whole module, so what it defines is allowed but not required.
function visit(node, report, inLambda) {
  const [name, bound] = binding(node);
  const value = bound && ts.skipOuterExpressions(bound);
  if (ts.isTypeNode(node) && !ts.isExpressionWithTypeArguments(node)) {
    return;
  } else if (isFunction(node) || isType(node)) {
    const unnamed = ts.isConstructorDeclaration(node) ? "constructor" : ts.isClassExpression(node) ? null : "default";
    report(node, node.name ? node.name.text : unnamed, !inLambda);
    if (!ts.isClassLike(node)) return;
  } else if (value && name && name !== "exports") {
    report(node, name, isLambda(value) && !inLambda);
    if (isLambda(value)) return;
    inLambda ||= takesLambda(value);
  } else if (isLambda(node)) {
    report(node, node.name?.text, false);
    inLambda = true;
  }
  ts.forEachChild(node, (child) => visit(child, report, inLambda));
}

(async () => {
  for (const path of process.argv.slice(2)) {
    const text = fs.readFileSync(path, "utf8");
    for (const code of await scripts(path, text)) {
      const source = ts.createSourceFile(/\.(jsx?|tsx)$/.test(path) ? "a.tsx" : "a.ts", code, ts.ScriptTarget.Latest, true);
      const above = text.slice(0, Math.max(0, text.indexOf(code))).split("\n").length;
      const line = (node) => above + source.getLineAndCharacterOfPosition(node.getStart()).line;
      const report = (node, name, counts) => name && console.log([path, line(node), name, Number(counts)].join("\t"));
      visit(source, report, false);
    }
  }
})();
