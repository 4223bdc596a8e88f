//! The names that each language yields, and their signatures and docs.

use f1_core::index::languages::Language;
use f1_core::index::symbols::Outliner;

use crate::project::{Project, assert_has, assert_lacks};

#[track_caller]
pub fn assert_names(file: &str, source: &str, names: &str) {
    assert_has(&Project::new(&[(file, source)]).text(), &[&format!("- {file}: {names}\n")]);
}

#[test]
fn javascript() {
    let source = "const fs = require('fs')\nclass Cart { add() { function local() {} }\n #sum = () => 1 }\n\
                  export const total = (a) => a\nCart.prototype.clear = function () {}\nexports.load = () => {}\n\
                  ;(function () { function wrapped() {} })()\n";
    assert_names("a.js", source, "Cart{add #sum clear} total load wrapped");
}

#[test]
fn typescript_and_tsx() {
    let source = "export interface Item { id: number }\ntype Id = string\nenum Size { S }\n\
                  export abstract class Cart<T> { get size() { return 1 } }\n\
                  export function find(a: string): void\nexport function find(a: any) {}\n";
    assert_names("a.ts", source, "Item Id Size Cart{size} find");
    let source = "export const Row = memo(() => {\n  const x = () => 1\n  return <tr />\n})\n";
    assert_names("a.tsx", source, "Row");
}

#[test]
fn python() {
    let source = "class Cart:\n    @property\n    def size(self):\n        def local(): pass\n\nasync def load(): pass\n";
    assert_names("a.py", source, "Cart{size} load");
}

#[test]
fn rust_with_macro_calls_and_without_its_tests() {
    let source = "struct Cart<T>(T);\nimpl<T> Cart<T> { fn add() {}\n when_enabled! { fn sync() {} } }\n\
                  impl Show for other::Item { fn show() {} }\ntrait Pay { fn pay(); }\n\
                  #[cfg(test)]\n#[allow(unused)]\nmod tests { fn helper() {} }\nfn last() {}\n";
    assert_names("a.rs", source, "Cart{add sync} Item{show} Pay{pay} last");
}

#[test]
fn go() {
    let source = "package a\ntype Cart[T any] struct{}\nfunc (c *Cart[T]) Add() {}\nfunc New() {}\n";
    assert_names("a.go", source, "Cart{Add} New");
}

#[test]
fn c_and_cpp() {
    let source = "struct cart { int n; };\ntypedef struct { int n; } item;\nint declared(void);\n\
                  static struct cart *cart_new(void) { struct local { int n; } l; return 0; }\n";
    assert_names("a.c", source, "cart item cart_new");
    let source = "namespace shop {\nclass Cart { int size() { return 1; } };\nvoid Cart::add() {}\n\
                  template <class T> T& pick(T& a) { return a; }\nclass EXPORT Till {\n public:\n  Till();\n};\n}\n";
    assert_names("a.cpp", source, "Cart{size add} pick Till");
}

#[test]
fn java_kotlin_and_csharp() {
    let source =
        "package a;\nclass Cart {\n void add() {}\n void add(int n) {}\n enum Size {}\n}\nrecord Item() {}\n";
    assert_names("a.java", source, "Cart{add} Size Item");
    let source = "package a\nclass Cart {\n  fun add() {}\n}\nobject Till\nfun String.price() = 1\n";
    assert_names("a.kt", source, "Cart{add} Till price");
    let source = "namespace A {\n class Cart { void Add() {} }\n interface IPay { void Pay(); }\n}\n";
    assert_names("a.cs", source, "Cart{Add} IPay{Pay}");
}

#[test]
fn swift() {
    let source = "struct Cart {\n  func add() {}\n}\nextension Cart {\n  func clear() {}\n}\nprotocol Pay {\n  func pay()\n}\n";
    assert_names("a.swift", source, "Cart{add clear} Pay{pay}");
}

#[test]
fn ruby_and_php() {
    let source = "module Shop\n  class Cart\n    def empty?; end\n    def self.load; end\n  end\nend\n";
    assert_names("a.rb", source, "Shop Cart{empty? load}");
    let source = "<?php\nnamespace A;\nclass Cart { public function add() {} }\nfunction total() {}\n";
    assert_names("a.php", source, "Cart{add} total");
}

#[test]
fn lua() {
    let source = "local M = {}\nlocal function pad() end\nfunction M.setup() end\nM.open = function() end\n\
                  function Cart:add() end\nreturn M\n";
    assert_names("a.lua", source, "pad setup open Cart{add}");
}

#[test]
fn bash_by_extension_or_first_line() {
    assert_names("a.sh", "build() { :; }\nfunction clean-up { :; }\n", "build clean-up");
    assert_names("deploy", "#!/usr/bin/env bash\npush() { :; }\n", "push");
}

#[test]
fn a_word_that_is_special_in_one_language_is_a_name_in_another() {
    assert_names("a.rs", "fn module() {}\nfn namespace() {}\n", "module namespace");
    assert_names("a.js", "module.exports = {\n  a: 1,\n  b: 2,\n  load() {},\n}\n", "load");
}

#[test]
fn other_languages_are_listed() {
    let project = Project::new(&[("src/main.nim", "proc main() = discard"), ("src/a.odd", "?")]);
    assert_has(&project.text(), &["src/ (1 Nim)", "a.odd main.nim"]);
}

#[test]
fn a_syntax_error_keeps_the_names_around_it() {
    let project = Project::new(&[
        ("a.py", "def before(): pass\n\nx = = ?\n\ndef after(): pass\n"),
        (
            "b.c",
            "int one(void) {\n#if A\n if (a) {\n#else\n if (b) {\n#endif\n }\n}\nint two(void) { return 2; }\n",
        ),
    ]);
    assert_has(&project.text(), &["a.py: before after", "b.c: one two"]);
}

#[test]
fn deep_nesting_and_a_huge_file_cost_only_themselves() {
    let project = Project::new(&[("good.py", "def good(): pass\n")]);
    for extension in ["js", "py", "rs", "c", "lua", "rb"] {
        project.write(
            format!("deep.{extension}"),
            format!("x = {}{}", "(\n".repeat(20_000), ")\n".repeat(20_000)),
        );
    }
    project.write("huge.py", "def huge(): pass\n".repeat(100_000));
    let text = project.text();
    assert_has(&text, &["good.py: good", "huge.py", "deep.js"]);
    assert_lacks(&text, &["huge.py:"]);
}

#[test]
fn source_that_would_crash_or_hang_a_grammar_costs_only_itself() {
    let indented: String = (0..600).map(|depth| " ".repeat(depth) + "if x:\n").collect();
    let lines = "\n".repeat(2000);
    let project = Project::new(&[
        ("word.rb", &format!("x = <<{}{lines}", "A".repeat(300))),
        ("quoted.rb", &format!("x = <<'{}'{lines}", "A\n".repeat(200))),
        ("many.rb", &format!("f({}<<BBBBBBBB){lines}", "<<A, ".repeat(202))),
        ("deep.py", &format!("{indented}{}x = 'a'{lines}", " ".repeat(600))),
        ("end.kt", "fun f() {\n    g() as Data\n\n    @Suppress(\"A\""),
        ("good.rb", &format!("def good\n{}end\n", "  x = <<~TEXT\n  a #{b}\n  TEXT\n".repeat(200))),
    ]);
    assert_has(&project.text(), &["good.rb: good", "word.rb", "deep.py", "end.kt"]);
}

#[test]
fn spare_room_goes_to_signatures_and_docs() {
    let project = Project::new(&[
        (
            "a.py",
            "\"\"\"Prices and taxes.\"\"\"\n\ndef tax(\n    net: int,\n) -> int:\n    \"\"\"Adds the tax. More.\"\"\"\n",
        ),
        (
            "b.rs",
            "// Copyright Someone\n\n//! The till.\n\n/// Opens the\n/// drawer.\n#[inline]\npub fn open(key: u8) {}\n",
        ),
    ]);
    let expected = [
        "- a.py: tax\n  Prices and taxes.\n  - `def tax(net: int) -> int`: Adds the tax.\n",
        "- b.rs: open\n  The till.\n  - `pub fn open(key: u8)`: Opens the drawer.\n",
    ];
    assert_has(&project.text(), &expected);
}

#[test]
fn links_lead_to_the_definitions() {
    let map = Project::new(&[("src/é.py", "\n\nclass Café:\n    def pay(self): pass\n")]).map();
    let rows: Vec<_> = map.text.lines().collect();
    let target = |word: &str| {
        let link = map.links.iter().find(|link| &rows[link.row - 1][link.start..link.end] == word).unwrap();
        assert_eq!(link.path, std::path::Path::new("src/é.py"));
        (link.line, link.symbol.as_deref())
    };
    assert_eq!(
        [target("é.py"), target("Café"), target("pay")],
        [(1, None), (3, Some("Café")), (4, Some("pay"))]
    );
}

#[test]
fn spare_room_goes_to_no_banner_and_no_signature_that_repeats_the_name() {
    let project = Project::new(&[
        ("a.php", "<?php\n/** The Till framework */\n\nfunction ring() {}\n"),
        ("b.php", "<?php\n/** The Till framework */\n\nfunction void() {}\n"),
        ("c.sh", "# Counts the drawer.\n\ncount() {\n  :\n}\n# Opens it.\nunlock() {\n  :\n}\n"),
    ]);
    let text = project.map().text;
    assert!(!text.contains("framework"), "{text}");
    assert_has(&text, &["- c.sh: count unlock\n  Counts the drawer.\n  - unlock: Opens it.\n"]);
}

#[test]
fn a_function_that_a_call_wraps_has_its_name() {
    let source = "export const Chip = forwardRef((p, r) => <i />)\nexport const Row = React.memo(Inner) as Row\n\
                  exports.pay = onCall(async () => {})\nconst names = all.map((it) => it.name)\n\
                  export default defineHandler(() => { const local = () => 1 })\n";
    assert_names("a.tsx", source, "Chip Row pay default");
}

#[test]
fn what_a_python_script_defines_for_its_demonstration_is_not_its_own() {
    let source =
        "class Cart: pass\nif __name__ == '__main__':\n    class Demo: pass\nelse:\n    def real(): pass\n";
    assert_names("a.py", source, "Cart real");
}

#[test]
fn a_file_in_another_format_than_its_extension_says_is_not_parsed() {
    let xml = "\u{feff}<?xml version=\"1.0\"?>\n<TS>\nclass Invented {}\n</TS>\n";
    let text = Project::new(&[("lang/de.ts", xml), ("a.h", "\n@interface A\nint f() {}\n@end\n")]).text();
    assert_has(&text, &["lang/ (1 file)", "de.ts", "1 Objective-C"]);
    assert_lacks(&text, &["Invented", "TypeScript", "a.h:"]);
}

#[test]
fn syntax_that_a_grammar_lacks_costs_no_later_name() {
    let source =
        "class A : public QObject\n{\n  Q_OBJECT\npublic slots:\n  void f() LOCKS_EXCLUDED(m) {}\n};\n";
    assert_names("a.h", source, "A{f}");
    assert_names("a.sh", "one() {\n  echo \"${a:+${a};}1\"\n}\n\ntwo() {\n  :\n}\n", "one two");
    assert_names(
        "a.kt",
        "@Target(A::class)\n@Delete\nclass One\n\n@Target(B::class)\n@Delete\nclass Two\n",
        "One Two",
    );
    assert_names(
        "a.ts",
        "interface One {\n  <<< (\n}\n\nexport type Two = 1\n\nfunction three() {}\n",
        "One Two three",
    );
}

#[test]
fn a_definition_knows_its_lines() {
    let lines = |extension, source| {
        let language = Language::of_extension(extension).unwrap();
        let outline = Outliner::default().outline(language, source, || false).unwrap();
        outline.symbols.iter().map(|it| [it.doc, it.first, it.line, it.last]).collect::<Vec<_>>()
    };
    assert_eq!(lines("py", "x = 1 # no\n# Doc.\n@route(\n  1)\ndef f():\n  pass\n"), [[2, 3, 5, 6]]);
    assert_eq!(
        lines("rs", "// Apart.\n\n/// Doc.\n#[inline]\nfn f() {\n}\nfn g() {}"),
        [[3, 4, 5, 6], [7; 4]]
    );
    assert_eq!(
        lines("java", "class A {\r\n/** Doc. */\r\n@B\r\nvoid f() {}\r\n}"),
        [[1, 1, 1, 5], [2, 3, 4, 4]]
    );
    assert_eq!(lines("hs", "-- | Doc.\nf :: Int\nf 1 = 1\nf 2 = 2\n"), [[1, 2, 2, 4]]);
    assert_eq!(lines("ex", "@doc \"A\"\n@spec f :: a\ndef f do\nend\n"), [[1, 2, 3, 4]]);
    assert_eq!(
        lines("vue", "<template>é</template>\n<script>\nfunction f() {\n}\n</script>"),
        [[3, 3, 3, 4]]
    );
}
