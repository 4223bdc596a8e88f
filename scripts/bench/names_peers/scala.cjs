// Prints the definitions that Scalameta finds.
const fs = require("fs");
const { parseSource } = require("scalameta-parsers");

const DEFINITION = /^(Defn|Decl)\.(Def|Macro|Class|Trait|Object|Enum|Type)$/;
const CONTAINER = /^(Source|Pkg|Template|Term\.Block|Defn\.(Class|Trait|Object|Enum|ExtensionGroup))/;

for (const path of process.argv.slice(2)) {
  const text = fs.readFileSync(path, "utf8");
  const visit = (node) => {
    if (DEFINITION.test(node?.type)) {
      console.log([path, text.slice(0, node.name.pos.start).split("\n").length, node.name.value, 1].join("\t"));
    }
    if (Array.isArray(node) || CONTAINER.test(node?.type)) Object.values(node).forEach(visit);
  };
  const tree = parseSource(text, { dialect: "Scala213" });
  visit(tree.error ? parseSource(text, { dialect: "Scala3" }) : tree);
}
