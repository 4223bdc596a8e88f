//! The languages, each in a file of its own. `doc/map.md` says how to add one.

mod bash;
mod c;
mod components;
mod csharp;
mod dart;
mod elixir;
mod go;
mod haskell;
mod hcl;
mod java;
mod javascript;
mod kotlin;
mod lua;
mod ocaml;
mod php;
mod python;
mod ruby;
mod rust;
mod scala;
mod swift;
mod zig;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub use super::syntax::{Language, lists};

static LANGUAGES: &[Language] = &[
    bash::BASH,
    c::C,
    c::CPP,
    c::HEADERS,
    components::ASTRO,
    components::SVELTE,
    components::VUE,
    csharp::CSHARP,
    dart::DART,
    elixir::ELIXIR,
    go::GO,
    haskell::HASKELL,
    hcl::HCL,
    java::JAVA,
    javascript::FLOW,
    javascript::JAVASCRIPT,
    javascript::TSX,
    javascript::TYPESCRIPT,
    kotlin::KOTLIN,
    lua::LUA,
    ocaml::INTERFACE,
    ocaml::OCAML,
    php::PHP,
    python::PYTHON,
    ruby::RUBY,
    rust::RUST,
    scala::SCALA,
    swift::SWIFT,
    zig::ZIG,
    Language::listed("Clojure", "clj cljs cljc"),
    Language::listed("CUDA", "cu cuh"),
    Language::listed("Elm", "elm"),
    Language::listed("Erlang", "erl hrl"),
    Language::listed("F#", "fs fsx"),
    Language::listed("Fortran", "f f90 f95"),
    Language::listed("Groovy", "groovy"),
    Language::listed("Julia", "jl"),
    Language::listed("Lisp", "el lisp scm rkt fnl"),
    Language::listed("Nim", "nim"),
    Language::listed("Nix", "nix"),
    Language::listed("Objective-C", "m mm"),
    Language::listed("Perl", "pl pm"),
    Language::listed("PowerShell", "ps1 psm1"),
    Language::listed("Protobuf", "proto"),
    Language::listed("R", "r R"),
    Language::listed("Solidity", "sol"),
    Language::listed("SQL", "sql"),
    Language::listed("Tcl", "tcl"),
    Language::listed("Vim script", "vim"),
];

impl Language {
    pub fn of_extension(extension: &str) -> Option<&'static Self> {
        static BY_EXTENSION: LazyLock<FxHashMap<&str, &Language>> = LazyLock::new(|| {
            LANGUAGES.iter().flat_map(|it| it.extensions.split(' ').map(move |name| (name, it))).collect()
        });
        BY_EXTENSION.get(extension).copied()
    }

    /// The extension that suits `text`, from a file that has `extension`. It differs for a script that has
    /// none, and for a file in another format, such as Qt's translations, which are XML in `.ts` files.
    pub fn true_extension<'a>(extension: &'a str, text: &str) -> &'a str {
        let by_content = match Self::of_extension(extension) {
            Some(language) => (language.really)(text),
            None if extension.is_empty() => Self::script_extension(text),
            None => None,
        };
        by_content.unwrap_or(extension)
    }

    fn script_extension(text: &str) -> Option<&'static str> {
        let mut words = text.strip_prefix("#!")?.lines().next()?.split(|c: char| !c.is_ascii_alphabetic());
        let language = words.find_map(|word| LANGUAGES.iter().find(|it| lists(it.interpreters, word)))?;
        language.extensions.split(' ').next()
    }
}
