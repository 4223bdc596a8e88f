//! The names, edges and manifests of Vue, Svelte, Astro, Elixir, Dart, Zig, Scala, Haskell, OCaml and HCL.

use crate::graph::edges;
use crate::project::{Project, assert_has};
use crate::symbols::assert_names;

#[track_caller]
fn assert_says(files: &[(&str, &str)], parts: &[&str]) {
    assert_has(&Project::new(files).text(), parts);
}

#[test]
fn vue_svelte_and_astro() {
    let vue = "<!-- <script>function old() {}</script> -->\n<script setup lang=\"ts\" generic=\"T extends A<B>\">\n\
               import Row from './Row.vue'\nfunction pay(a: T) {}\n</script>\n<template>function text() {}</template>\n";
    assert_names("a.vue", vue, "pay");
    let svelte = "<script module>export const load = () => 1</script>\n<script>\nimport '$lib/tax'\nfunction ring() {}\n</script>";
    assert_names("a.svelte", svelte, "load ring");
    let astro = "---\r\nimport Page from './Page.svelte'\r\ninterface Props {}\r\n---\r\n\
                 <script type=\"application/ld+json\">class Data {}</script>\r\n<script>class Menu {}</script>";
    assert_names("a.astro", astro, "Props Menu");
    let found = edges(&[
        ("package.json", "{}"),
        ("src/App.vue", vue),
        ("src/Row.vue", ""),
        ("src/Row.ts", ""),
        ("src/Page.svelte", svelte),
        ("src/lib/tax.ts", ""),
        ("src/index.astro", astro),
    ]);
    let expected = [
        "src/App.vue → src/Row.vue",
        "src/Page.svelte → src/lib/tax.ts",
        "src/index.astro → src/Page.svelte",
    ];
    assert_eq!(found, expected);
}

#[test]
fn elixir() {
    let source = "defmodule Shop.Cart do\n  alias Shop.{Tax}\n  @doc \"\"\"\n  Adds an item.\n  \"\"\"\n  \
                  def add(a) when a > 0, do: Tax.of(a)\n  def add(_), do: Shop.Till.ring()\n  defp empty?, do: Enum.all?()\nend\n";
    assert_names("a.ex", source, "Shop.Cart{add empty?}");
    assert_says(&[("a.ex", source)], &[": Adds an item.\n"]);
    let modules = ["Shop.Tax", "Shop.Till", "Tax"].map(|name| format!("defmodule {name} do\nend\n"));
    let found =
        edges(&[("a.ex", source), ("b.ex", &modules[0]), ("c.ex", &modules[1]), ("d.ex", &modules[2])]);
    assert_eq!(found, ["a.ex → b.ex, c.ex"]);

    let mix = "@version \"1.8.0\"\ndef project do\n  [app: :shop, version: @version, description: \"A till\"]\nend\n\
               defp deps do\n  [{:plug, \"~> 1\"},\n  # {:old, \"1\"},\n  {:ex_doc, \"1\", only: :docs}]\n  end\n";
    let client = r#"{"description": "The official JavaScript client"}"#;
    let expected =
        ["# shop 1.8.0\nA till\n", "`mix test`", "Dependencies: plug\n- For development: ex_doc\n"];
    assert_says(&[("mix.exs", mix), ("package.json", client)], &expected);
}

#[test]
fn dart() {
    let source = "import 'package:shop/tax.dart';\nimport 'package:other/b.dart';\npart 'part.dart';\n\
                  class Cart { Cart(); Cart.empty(); int get size => 1; void add() { void local() {} } }\n\
                  mixin Paid {}\ntypedef Pay = void Function();\nvoid main() {}\n";
    assert_names("a.dart", source, "Cart{empty size add} Paid Pay main");
    let pubspec = "name: shop\nversion: 1.0.0\ndescription: >-\n  A café's\n  till\ndependencies:\n  flutter:\n    sdk: flutter\n";
    let files = [
        ("pubspec.yaml", pubspec),
        ("lib/a.dart", source),
        ("lib/tax.dart", ""),
        ("lib/b.dart", ""),
        ("lib/part.dart", ""),
    ];
    assert_eq!(edges(&files), ["lib/a.dart → lib/part.dart, lib/tax.dart"]);
    assert_says(&files, &["# shop 1.0.0\nA café's till\n", "`flutter test`", "Dependencies: flutter\n"]);
}

#[test]
fn zig() {
    let source = "const std = @import(\"std\");\nconst tax = @import(\"tax.zig\");\n\
                  pub const Cart = struct { pub fn add() void {} };\n\
                  pub fn List(comptime T: type) type { return struct { fn push(_: T) void {} }; }\n\
                  test \"a\" { const Fake = struct {}; }\n";
    assert_names("a.zig", source, "Cart{add} List{push}");
    assert_eq!(edges(&[("a.zig", source), ("tax.zig", ""), ("std.zig", "")]), ["a.zig → tax.zig"]);
    let zon = ".{\n  .name = .till,\n  .version = \"0.2.0\",\n  .dependencies = .{\n    .@\"z-log\" = .{\n    },\n  },\n  .paths = .{\n";
    let files = [("build.zig", "const t = b.step(\"test\", \"Run\");"), ("build.zig.zon", zon)];
    assert_says(&files, &["# till 0.2.0\n", "`zig build`, `zig build test`", "Dependencies: z-log\n"]);
}

#[test]
fn scala() {
    let source = "package shop\npackage app\nimport tax.{Rate => R}\nimport pay._\n\
                  case class Cart(till: Till) { def ++(a: Card) = { def local = 1 } }\nobject Cart { def empty = 1 }\n\
                  trait Paid:\n  def pay: Int\n";
    assert_names("a.scala", source, "Cart{++ empty} Paid{pay}");
    let found = edges(&[
        ("a.scala", source),
        ("b.scala", "package tax\nclass Rate"),
        ("c.java", "package pay;\nclass Card {}"),
        ("d.scala", "package shop.app\nclass Till"),
    ]);
    assert_eq!(found, ["a.scala → b.scala, c.java, d.scala"]);
    let sbt = "name := \"till\"\nThisBuild / version := \"2\"\nlibraryDependencies ++= Seq(\n  \"a\" %% \"cats\" % v,\n  \"b\" %% \"munit\" % \"1\" % Test)";
    assert_says(
        &[("build.sbt", sbt)],
        &["# till 2\n", "`sbt test`", "Dependencies: cats\n- For development: munit\n"],
    );
}

#[test]
fn haskell() {
    let source = "module Main where\nimport qualified Shop.Tax as T\nimport Data.Text\ndata Cart = Cart\n\
                  class Paid a where\n  pay :: a\ninstance Show Cart where\n  show _ = \"\"\n\
                  add :: Int\nadd 1 = local where local = 1\na <+> b = 1\n";
    assert_names("a.hs", source, "Cart{show} Paid{pay} add <+>");
    let found = edges(&[("app/Main.hs", source), ("src/Shop/Tax.hs", ""), ("src/Shop/Data/Text.hs", "")]);
    assert_eq!(found, ["app/Main.hs → src/Shop/Tax.hs"]);
    let cabal = "Name: till\nversion: 0.1\nsynopsis: A till\nlibrary\n  build-depends: base >= 4\n    , text\n  \
                 exposed-modules:\n    A\ntest-suite t\n  build-depends: base, till, hspec\n";
    let expected =
        ["# till 0.1\nA till\n", "`stack test`", "Dependencies: base, text\n- For development: hspec\n"];
    assert_says(&[("till.cabal", cabal), ("stack.yaml", "")], &expected);
}

#[test]
fn ocaml() {
    let source = "type cart = int\nexception Empty\nmodule Till = struct let ring x = let local y = y in Tax.rate x end\n\
                  let rec add = fun x -> List.rev x and ( +. ) a b = a\nlet () = ()\n";
    assert_names("a.ml", source, "cart Empty Till{ring} add +.");
    assert_names("a.mli", "type t\nval add : t -> t\n", "t add");
    let found =
        edges(&[("bin/main.ml", source), ("lib/tax.ml", ""), ("lib/tax.mli", ""), ("lib/list.ml", "")]);
    assert_eq!(found, ["bin/main.ml → lib/tax.ml"]);
    let dune = "(lang dune 3.0)\n(name till)\n(package (name other) (synopsis \"No\"))\n\
                (package (name till) (synopsis \"A till\") (depends (lwt (>= 5)) fmt (alcotest :with-test)))";
    let expected =
        ["# till\nA till\n", "`dune test`", "Dependencies: lwt, fmt\n- For development: alcotest\n"];
    assert_says(&[("dune-project", dune)], &expected);
}

#[test]
fn hcl() {
    let source = "terraform {\n  required_providers {\n    aws = {\n      source = \"hashicorp/aws\"\n    }\n  }\n}\n\
                  resource \"aws_vpc\" \"main\" {}\nmodule \"db\" {\n  source = \"./db\"\n}\n\
                  variable \"region\" {}\nlocals {\n  tags = 1\n}\n";
    assert_names("a.tf", source, "aws_vpc{main} module{db} variable{region} local{tags}");
    assert_eq!(edges(&[("main.tf", source), ("db/main.tf", "")]), ["main.tf → db/main.tf"]);
    assert_says(&[("main.tf", source)], &["`terraform plan`", "Dependencies: hashicorp/aws\n"]);
}

#[test]
fn deep_nesting_crashes_none_of_their_scanners() {
    let nested =
        |open: &str| (0..700).map(|depth| " ".repeat(depth) + open).collect::<String>() + &"\n".repeat(3000);
    let project = Project::new(&[
        ("a.hs", &format!("f = do\n{}", nested(" do\n"))),
        ("b.hs", &format!("f = {}1\n", "do ".repeat(2000))),
        ("a.scala", &nested("object A:\n")),
        ("a.tf", &format!("a = {}", "\"${\n".repeat(2000))),
        ("b.tf", &format!("a = <<{}\n{}", "A".repeat(1100), "\n".repeat(20))),
        ("a.ml", &format!("let a = {{{}|\n{}", "a".repeat(1100), "\n".repeat(20))),
        ("a.dart", &format!("var a = {}", "'${\n".repeat(2000))),
        ("a.ex", &format!("a = {}", "\"#{\n".repeat(2000))),
        ("a.zig", &format!("const a = {}", "(\n".repeat(2000))),
        ("pubspec.yaml", &"[".repeat(100_000)),
        ("good.py", "def good(): pass"),
    ]);
    assert_has(&project.text(), &["good.py: good"]);
}
