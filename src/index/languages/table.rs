//! One entry for each language. `doc/map.md` says how to add one.

use tree_sitter_language::LanguageFn;

use super::{Language, Lookup, Nodes, Syntax};

const NONE: Nodes = Nodes {
    functions: "",
    types: "",
    extensions: "",
    bindings: "",
    lambdas: "",
    macros: "",
    namespaces: "",
    imports: "",
    calls: "",
    importers: "",
    references: "",
    test_marks: "",
};

const fn ecmascript(grammar: LanguageFn) -> Option<Syntax> {
    let nodes = Nodes {
        functions: "function_declaration generator_function_declaration method_definition",
        types: "class_declaration abstract_class_declaration class interface_declaration \
                type_alias_declaration enum_declaration",
        bindings: "variable_declarator assignment_expression.left pair.key field_definition.property \
                   public_field_definition",
        lambdas: "arrow_function function_expression generator_function",
        imports: "import_statement export_statement.source",
        calls: "call_expression",
        importers: "require import",
        ..NONE
    };
    Some(Syntax { grammar, nodes, lookup: Lookup::Module { roots: "", index: "index" }, family: "js" })
}

const fn c_family(grammar: LanguageFn) -> Option<Syntax> {
    let nodes = Nodes {
        functions: "function_definition.declarator function_declarator",
        types: "struct_specifier union_specifier enum_specifier class_specifier type_definition.declarator \
                alias_declaration concept_definition",
        bindings: "preproc_function_def",
        imports: "preproc_include",
        ..NONE
    };
    Some(Syntax { grammar, nodes, lookup: Lookup::Include { roots: "include inc src lib" }, family: "c" })
}

const fn listed(name: &'static str, extensions: &'static str) -> Language {
    Language { name, extensions, syntax: None }
}

pub static LANGUAGES: &[Language] = &[
    Language {
        name: "JavaScript",
        extensions: "js jsx mjs cjs",
        syntax: ecmascript(tree_sitter_javascript::LANGUAGE),
    },
    Language {
        name: "TypeScript",
        extensions: "ts mts cts",
        syntax: ecmascript(tree_sitter_typescript::LANGUAGE_TYPESCRIPT),
    },
    Language {
        name: "TypeScript",
        extensions: "tsx",
        syntax: ecmascript(tree_sitter_typescript::LANGUAGE_TSX),
    },
    Language { name: "C", extensions: "c", syntax: c_family(tree_sitter_c::LANGUAGE) },
    Language {
        name: "C++",
        extensions: "cc cpp cxx hh hpp hxx",
        syntax: c_family(tree_sitter_cpp::LANGUAGE),
    },
    Language { name: "C/C++ headers", extensions: "h", syntax: c_family(tree_sitter_cpp::LANGUAGE) },
    Language {
        name: "Python",
        extensions: "py pyi",
        syntax: Some(Syntax {
            grammar: tree_sitter_python::LANGUAGE,
            nodes: Nodes {
                functions: "function_definition",
                types: "class_definition",
                imports: "import_statement import_from_statement",
                importers: "import",
                ..NONE
            },
            lookup: Lookup::Module { roots: "src lib", index: "__init__" },
            family: "python",
        }),
    },
    Language {
        name: "Rust",
        extensions: "rs",
        syntax: Some(Syntax {
            grammar: tree_sitter_rust::LANGUAGE,
            nodes: Nodes {
                functions: "function_item function_signature_item macro_definition",
                types: "struct_item enum_item union_item trait_item type_item",
                extensions: "impl_item.type",
                macros: "macro_invocation",
                imports: "use_declaration mod_item",
                test_marks: "#[test] #[cfg(test)] #[cfg(all(test,",
                ..NONE
            },
            lookup: Lookup::Crate,
            family: "rust",
        }),
    },
    Language {
        name: "Go",
        extensions: "go",
        syntax: Some(Syntax {
            grammar: tree_sitter_go::LANGUAGE,
            nodes: Nodes {
                functions: "function_declaration method_declaration",
                types: "type_spec type_alias",
                imports: "import_spec",
                references: "identifier type_identifier field_identifier",
                ..NONE
            },
            lookup: Lookup::Package,
            family: "go",
        }),
    },
    Language {
        name: "Java",
        extensions: "java",
        syntax: Some(Syntax {
            grammar: tree_sitter_java::LANGUAGE,
            nodes: Nodes {
                functions: "method_declaration",
                types: "class_declaration interface_declaration enum_declaration record_declaration \
                        annotation_type_declaration",
                namespaces: "package_declaration",
                imports: "import_declaration",
                references: "identifier type_identifier",
                ..NONE
            },
            lookup: Lookup::Namespace { nested: false },
            family: "jvm",
        }),
    },
    Language {
        name: "Kotlin",
        extensions: "kt",
        syntax: Some(Syntax {
            grammar: tree_sitter_kotlin_ng::LANGUAGE,
            nodes: Nodes {
                functions: "function_declaration",
                types: "class_declaration object_declaration type_alias.type",
                namespaces: "package_header",
                imports: "import",
                references: "identifier",
                ..NONE
            },
            lookup: Lookup::Namespace { nested: false },
            family: "jvm",
        }),
    },
    Language {
        name: "C#",
        extensions: "cs",
        syntax: Some(Syntax {
            grammar: tree_sitter_c_sharp::LANGUAGE,
            nodes: Nodes {
                functions: "method_declaration",
                types: "class_declaration interface_declaration struct_declaration enum_declaration \
                        record_declaration delegate_declaration",
                namespaces: "namespace_declaration file_scoped_namespace_declaration",
                imports: "using_directive",
                references: "identifier",
                ..NONE
            },
            lookup: Lookup::Namespace { nested: true },
            family: "dotnet",
        }),
    },
    Language {
        name: "Swift",
        extensions: "swift",
        syntax: Some(Syntax {
            grammar: tree_sitter_swift::LANGUAGE,
            nodes: Nodes {
                functions: "function_declaration protocol_function_declaration",
                types: "class_declaration protocol_declaration typealias_declaration",
                imports: "import_declaration",
                references: "type_identifier simple_identifier",
                ..NONE
            },
            lookup: Lookup::Target,
            family: "swift",
        }),
    },
    Language {
        name: "PHP",
        extensions: "php",
        syntax: Some(Syntax {
            grammar: tree_sitter_php::LANGUAGE_PHP,
            nodes: Nodes {
                functions: "function_definition method_declaration",
                types: "class_declaration interface_declaration trait_declaration enum_declaration",
                namespaces: "namespace_definition",
                imports: "namespace_use_declaration",
                references: "name",
                ..NONE
            },
            lookup: Lookup::Namespace { nested: false },
            family: "php",
        }),
    },
    Language {
        name: "Ruby",
        extensions: "rb rake",
        syntax: Some(Syntax {
            grammar: tree_sitter_ruby::LANGUAGE,
            nodes: Nodes {
                functions: "method singleton_method",
                types: "class module",
                calls: "call",
                importers: "require require_relative autoload",
                ..NONE
            },
            lookup: Lookup::Module { roots: "lib", index: "" },
            family: "ruby",
        }),
    },
    Language {
        name: "Lua",
        extensions: "lua",
        syntax: Some(Syntax {
            grammar: tree_sitter_lua::LANGUAGE,
            nodes: Nodes {
                functions: "function_declaration",
                bindings: "assignment_statement field",
                lambdas: "function_definition",
                calls: "function_call",
                importers: "require",
                ..NONE
            },
            lookup: Lookup::Module { roots: "lua src lib", index: "init" },
            family: "lua",
        }),
    },
    Language {
        name: "Bash",
        extensions: "sh bash",
        syntax: Some(Syntax {
            grammar: tree_sitter_bash::LANGUAGE,
            nodes: Nodes {
                functions: "function_definition",
                calls: "command",
                importers: "source .",
                ..NONE
            },
            lookup: Lookup::Include { roots: "" },
            family: "shell",
        }),
    },
    listed("Astro", "astro"),
    listed("Clojure", "clj cljs cljc"),
    listed("CUDA", "cu cuh"),
    listed("Dart", "dart"),
    listed("Elixir", "ex exs"),
    listed("Elm", "elm"),
    listed("Erlang", "erl hrl"),
    listed("F#", "fs fsx"),
    listed("Fortran", "f f90 f95"),
    listed("Groovy", "groovy"),
    listed("Haskell", "hs"),
    listed("Julia", "jl"),
    listed("Lisp", "el lisp scm rkt fnl"),
    listed("Nim", "nim"),
    listed("Nix", "nix"),
    listed("Objective-C", "m mm"),
    listed("OCaml", "ml mli"),
    listed("Perl", "pl pm"),
    listed("PowerShell", "ps1 psm1"),
    listed("Protobuf", "proto"),
    listed("R", "r R"),
    listed("Scala", "scala"),
    listed("Solidity", "sol"),
    listed("SQL", "sql"),
    listed("Svelte", "svelte"),
    listed("Tcl", "tcl"),
    listed("Terraform", "tf"),
    listed("Vim script", "vim"),
    listed("Vue", "vue"),
    listed("Zig", "zig"),
];
