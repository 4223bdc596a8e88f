//! Edges: each language's imports lead to the right file, and doubtful ones lead nowhere.

use crate::project::{Project, assert_has};

/// The map's lines about single files, as `a → b, c` with whole paths.
pub fn edges(files: &[(&str, &str)]) -> Vec<String> {
    let map = Project::new(files).map();
    let arrows = map.text.lines().zip(1..).filter(|(line, _)| line.starts_with("- ") && line.contains('→'));
    let edge = |(_, row)| {
        let links = map.links.iter().filter(|link| link.row == row);
        let mut paths = links.map(|link| link.path.to_string_lossy().replace('\\', "/"));
        let (from, mut to) = (paths.next()?, paths.collect::<Vec<_>>());
        to.sort();
        Some(format!("{from} → {}", to.join(", ")))
    };
    let mut edges: Vec<_> = arrows.filter_map(edge).collect();
    edges.sort();
    edges
}

#[test]
fn javascript_paths_and_workspace_packages() {
    let source = "import a from './a.js'\nexport * from './b'\nimport '@shop/ui'\nimport 'react'\n\
                  function f() { require('./c'); require('./d' + x) }\n// import './d'\n";
    let found = edges(&[
        ("app/main.ts", source),
        ("app/a.ts", ""),
        ("app/b/index.ts", ""),
        ("app/c.js", ""),
        ("app/d.js", ""),
        ("app/react.ts", ""),
        ("ui/package.json", r#"{"name": "@shop/ui"}"#),
        ("ui/src/index.ts", ""),
    ]);
    assert_eq!(found, ["app/main.ts → app/a.ts, app/b/index.ts, app/c.js, ui/src/index.ts"]);
}

#[test]
fn python_modules_but_not_their_namesakes_in_the_standard_library() {
    let source = "import json, typing\nfrom . import a as x\nfrom .b import (\n  c,  # why\n)\ndef f():\n  import shop.d\n";
    let empty = ["__init__", "a", "b", "d", "json", "typing"].map(|name| format!("src/shop/{name}.py"));
    let mut files: Vec<_> = empty.iter().map(|path| (path.as_str(), "")).collect();
    files.push(("src/shop/main.py", source));
    assert_eq!(edges(&files), ["src/shop/main.py → src/shop/a.py, src/shop/b.py, src/shop/d.py"]);
}

#[test]
fn rust_modules_and_crates() {
    let source = "use crate::{a::A, b::{self, B}};\nuse super::c::C;\nuse std::fmt;\nuse shop_core::X;\n\
                  mod inner { use super::d; }\n";
    let found = edges(&[
        ("Cargo.toml", "[workspace]\nmembers = ['core']"),
        ("core/Cargo.toml", "[package]\nname = 'shop-core'"),
        ("core/src/lib.rs", ""),
        ("src/main.rs", ""),
        ("src/a.rs", ""),
        ("src/b/mod.rs", ""),
        ("src/b/c.rs", ""),
        ("src/b/d.rs", ""),
        ("src/b/user.rs", source),
        ("src/fmt.rs", ""),
    ]);
    assert_eq!(found, ["src/b/user.rs → core/src/lib.rs, src/a.rs, src/b/c.rs, src/b/mod.rs"]);
}

#[test]
fn go_names_lead_to_the_file_that_defines_them() {
    let source = "package main\nimport (\n\"errors\"\nt \"example.com/shop/v2/tax\"\n\"example.com/shop/v2\"\n)\n\
                  func main() { t.Rate(); shop.Open(); helper(); errors.New(\"\") }\n";
    let found = edges(&[
        ("go.mod", "module example.com/shop/v2\n"),
        ("shop.go", "package shop\nfunc Open() {}"),
        ("cmd/main.go", source),
        ("cmd/helper.go", "package main\nfunc helper() {}"),
        ("tax/rate.go", "package tax\nfunc Rate() {}"),
        ("tax/unused.go", "package tax\nfunc Unused() {}"),
        ("errors/errors.go", "package errors\nfunc New() {}"),
    ]);
    assert_eq!(found, ["cmd/main.go → cmd/helper.go, shop.go, tax/rate.go"]);
}

#[test]
fn c_includes_unless_they_are_ambiguous() {
    let source = "#include \"a.h\"\n#include <shop/api.h>\n#include <time.h>\n#include \"util.h\"\n";
    let found = edges(&[
        ("src/main.c", source),
        ("src/a.h", ""),
        ("include/shop/api.h", ""),
        ("src/compat/time.h", ""),
        ("lib/util.h", ""),
        ("include/util.h", ""),
    ]);
    assert_eq!(found, ["src/main.c → include/shop/api.h, src/a.h"]);
}

#[test]
fn java_and_kotlin_share_their_packages() {
    let source = "package a;\nimport b.Till;\nimport java.util.List;\n\
                  class Main { Cart cart; List<String> all; /* Unused */ Map.Entry e; }\n";
    let found = edges(&[
        ("a/Main.java", source),
        ("a/Cart.kt", "package a\nclass Cart\n"),
        ("a/List.java", "package a;\nclass List {}"),
        ("a/Unused.java", "package a;\nclass Unused {}"),
        ("a/Entry.java", "package a;\nclass Entry {}"),
        ("b/Till.java", "package b;\nclass Till {}"),
    ]);
    assert_eq!(found, ["a/Main.java → a/Cart.kt, b/Till.java"]);
}

#[test]
fn csharp_usings_global_ones_included() {
    let found = edges(&[
        ("Main.cs", "using Shop.Tax;\nnamespace Shop.App;\nclass Main { Rate r; Till t; Cart c; Far f; }"),
        ("Usings.cs", "global using Shop.Pay;"),
        ("Rate.cs", "namespace Shop.Tax { class Rate {} }"),
        ("Till.cs", "namespace Shop.Pay; class Till {}"),
        ("Cart.cs", "namespace Shop; class Cart {}"),
        ("Far.cs", "namespace Elsewhere; class Far {}"),
    ]);
    assert_eq!(found, ["Main.cs → Cart.cs, Rate.cs, Till.cs"]);
}

#[test]
fn swift_targets_and_php_namespaces() {
    let found = edges(&[
        ("Sources/App/a.swift", "let c: Cart = Cart()\nlet f = Far()\nlet s: String\n"),
        ("Sources/App/b.swift", "struct Cart {}\nextension String {}\n"),
        ("Sources/Other/c.swift", "struct Far {}\n"),
        ("a.php", "<?php\nnamespace A;\nuse B\\{Till};\nclass Main extends Base {}"),
        ("b.php", "<?php\nnamespace A;\nclass Base {}"),
        ("c.php", "<?php\nnamespace B;\nclass Till {}"),
    ]);
    assert_eq!(found, ["Sources/App/a.swift → Sources/App/b.swift", "a.php → b.php, c.php"]);
}

#[test]
fn ruby_lua_and_bash() {
    let found = edges(&[
        ("lib/shop.rb", "require 'json'\nrequire 'shop/cart'\nrequire_relative 'till'\n"),
        ("lib/shop/cart.rb", ""),
        ("lib/shop/json.rb", ""),
        ("lib/till.rb", ""),
        ("lua/shop/init.lua", "local function f() return require('shop.cart').x, require('shop.' .. n) end"),
        ("lua/shop/cart.lua", ""),
        ("run.sh", "source \"$(dirname \"$0\")/env.sh\"\n"),
        ("env.sh", ""),
    ]);
    let expected = [
        "lib/shop.rb → lib/shop/cart.rb, lib/till.rb",
        "lua/shop/init.lua → lua/shop/cart.lua",
        "run.sh → env.sh",
    ];
    assert_eq!(found, expected);
}

#[test]
fn parts_and_the_files_that_most_rely_on() {
    let project = Project::new(&[
        ("api/a.js", "import '../db/pool'"),
        ("web/b.js", "import '../db/pool'\nimport '../api/a'"),
        ("db/pool.js", ""),
        ("test/c.js", "import '../db/pool'"),
    ]);
    assert_has(
        &project.text(),
        &["- web/ → api/, db/\n- api/ → db/\n", "Used by most files: db/pool.js (2)\n"],
    );
}

#[test]
fn typescript_paths_and_base_url_with_a_base_that_is_extended() {
    let base = r#"{ "compilerOptions": { "baseUrl": "../web/src", // ours
        "paths": { "@ui/*": ["missing/*", "parts/*"], "@ui/db": ["../../db/pool.ts"] } } }"#;
    let found = edges(&[
        ("config/base.json", base),
        ("web/tsconfig.json", r#"{ "extends": "../config/base" }"#),
        ("web/src/main.ts", "import '@ui/button'\nimport '@ui/db'\nimport 'util/money'\nimport 'react'\n"),
        ("web/src/parts/button.tsx", ""),
        ("web/src/parts/db.ts", ""),
        ("web/src/util/money/index.ts", ""),
        ("db/pool.ts", "import '@ui/button'"),
    ]);
    assert_eq!(
        found,
        ["web/src/main.ts → db/pool.ts, web/src/parts/button.tsx, web/src/util/money/index.ts"]
    );
}
