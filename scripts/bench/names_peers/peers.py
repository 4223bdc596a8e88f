"""The tools that judge F1's names. Each is a function from paths to tags, and its docstring names it.

On PATH: Universal Ctags 6, hasktags, shfmt, elixir, ruby 3.3, ocaml with its compiler-libs, zig 0.15, dart
and node. In NODE_PATH: typescript 5, @vue/compiler-sfc, svelte, @astrojs/compiler and scalameta-parsers.
For Python: pygments and python-hcl2 7.
"""

import json
import os
import re
import subprocess
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent


class Tag(NamedTuple):
    path: str
    # 0 says that the tool could not read the file.
    line: int
    name: str
    # False for what F1 may list but needn't, such as a variable.
    counts: bool = True


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def ctags(language, kinds, functions="function method", is_left_out=lambda tag: False):
    """`kinds` are those of functions and types, and `functions` those whose definitions are local."""

    def peer(paths):
        """Universal Ctags"""
        options = [
            f"--language-force={language}",
            "--output-format=json",
            "--fields=+nKsS",
            "--extras=-{anonymous}",
        ]
        tags = [
            *map(
                json.loads,
                run("ctags", *options, "-L", "-", input="\n".join(paths)).splitlines(),
            )
        ]
        last = re.compile(r"::|[.\\/]")
        local = {(it["path"], last.split(it["name"])[-1]) for it in tags if it["kind"] in functions.split()}
        types = {it["name"] for it in tags if it["kind"] not in functions.split()}
        for tag in tags:
            scopes = [(tag["path"], it) for it in last.split(tag.get("scope", ""))]
            is_local = tag.get("scopeKind") in functions.split() or any(
                it in local and it[1] not in types for it in scopes
            )
            if not is_local and not is_left_out(tag):
                name = re.sub(r"^operator (?!\w)", "operator", last.split(tag["name"])[-1])
                yield Tag(tag["path"], tag["line"], name, tag["kind"] in kinds.split())

    return peer


def script(tool, *command):
    """For a program that takes paths, and prints a path, a line, a name and 0 or 1 for each tag."""

    def peer(paths):
        for row in run(*command, *paths, cwd=HERE).splitlines():
            path, line, name, counts = row.split("\t")
            yield Tag(path, int(line), name, counts == "1")

    peer.__doc__ = tool
    return peer


def shfmt(paths):
    """shfmt"""

    def functions(node):
        if isinstance(node, dict) and node.get("Type") == "FuncDecl":
            yield node["Name"]
        elif isinstance(node, dict | list):
            for child in node.values() if isinstance(node, dict) else node:
                yield from functions(child)

    for path in paths:
        tree = run(
            "shfmt",
            "--to-json",
            "--language-dialect=bash",
            input=Path(path).read_text("utf-8", "replace"),
        )
        yield from (Tag(path, it["Pos"]["Line"], it["Value"]) for it in functions(json.loads(tree)))


def hasktags(paths):
    """hasktags"""
    for row in run("hasktags", "--ctags", "--extendedctag", "--output=-", *paths).splitlines():
        if match := re.match(r'([^\t]+)\t([^\t]+)\t.*;"\t(\w+)\t.*?line:(\d+)', row):
            name, path, kind, line = match.groups()
            yield Tag(
                path,
                int(line),
                name.strip("()"),
                kind in ("ft", "fi", "t", "d", "nt", "c", "d_gadt", "o"),
            )


def pygments(paths):
    """Pygments"""
    from pygments.lexers import SwiftLexer
    from pygments.token import Keyword, Name

    for path in paths:
        text, keyword = Path(path).read_text("utf-8", "replace"), ""
        tokens = [it for it in SwiftLexer().get_tokens_unprocessed(text) if it[2].strip()]
        for (_, before, previous), (at, kind, word) in zip(tokens, tokens[1:], strict=False):
            keyword = previous if before in Keyword or previous == "actor" else ""
            is_named = keyword in (
                "func",
                "class",
                "struct",
                "enum",
                "protocol",
                "typealias",
                "actor",
            )
            is_name = kind in Name and word not in ("func", "var") or keyword == "func"
            if is_named and is_name or kind in Keyword and word == "init" and previous != ".":
                yield Tag(path, text.count("\n", 0, at) + 1, word)


def dart(paths):
    """Dart's analysis server"""
    types, functions = (5, 10, 11, 3), (6, 7, 9, 12)
    pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with subprocess.Popen(["dart", "language-server"], **pipes) as server:

        def send(method, params, **identity):
            body = json.dumps(dict(jsonrpc="2.0", method=method, params=params, **identity)).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            server.stdin.flush()
            while identity:
                headers = b"".join(takewhile(bytes.strip, server.stdout))
                answer = json.loads(server.stdout.read(int(re.search(rb"Length: (\d+)", headers)[1])))
                if "id" in answer and "method" not in answer:
                    return answer["result"]

        def tags(path, symbols):
            for it in symbols:
                line = it["selectionRange"]["start"]["line"] + 1
                # An enum's constants have the kind of the enum, and an extension may have no name.
                counts = it["kind"] in types + functions and " " not in it["name"]
                yield Tag(path, line, it["name"].rpartition(".")[2], counts)
                if it["kind"] in types:
                    yield from tags(
                        path,
                        [child for child in it.get("children", []) if child["kind"] != 10],
                    )

        capabilities = dict(textDocument=dict(documentSymbol=dict(hierarchicalDocumentSymbolSupport=True)))
        send(
            "initialize",
            dict(
                processId=None,
                rootUri=Path(os.path.commonpath(paths)).as_uri(),
                capabilities=capabilities,
            ),
            id=0,
        )
        send("initialized", {})
        for path in paths:
            symbols = send(
                "textDocument/documentSymbol",
                dict(textDocument=dict(uri=Path(path).as_uri())),
                id=1,
            )
            yield from [Tag(path, 0, "")] if symbols is None else tags(path, symbols)
        server.kill()


def hcl(paths):
    """python-hcl2"""
    import hcl2

    for path in paths:
        for kind, blocks in hcl2.loads(Path(path).read_text(), with_meta=True).items():
            for block in (
                blocks if kind in ("resource", "data", "module", "variable", "output", "provider") else []
            ):
                labelled = next(iter(block.values())) if kind in ("resource", "data") else block
                yield from (Tag(path, body["__start_line__"], name) for name, body in labelled.items())


def is_rust_detail(tag):
    """Whether this is a test or an associated type, which F1 leaves out."""
    above = reversed(Path(tag["path"]).read_text().split("\n")[: tag["line"] - 1])
    attributes = takewhile(lambda line: line.strip().startswith(("#[", "//")), above)
    is_test = any(re.search(r"#\[(cfg\(test\)|test\])", line) for line in attributes)
    is_associated = tag["kind"] == "typedef" and tag.get("scopeKind") in (
        "implementation",
        "interface",
    )
    return is_test or is_associated or re.match(r"tests?\b", tag.get("scope", ""))


def is_unnamed(tag):
    """Ctags makes these names up for Kotlin."""
    return tag["name"] in ("Companion", "<lambda>")


TYPESCRIPT = script("TypeScript's parser", "node", "typescript.cjs")
C_KINDS = "function struct union enum typedef class"

# For each language: its extensions, its judge, and whether that leaves out local definitions itself.
LANGUAGES = {
    "astro": ("astro", TYPESCRIPT, True),
    "bash": ("sh bash", shfmt, True),
    "c": ("c h", ctags("C", C_KINDS), True),
    "c++": ("cc cpp h hpp", ctags("C++", C_KINDS), True),
    "c#": ("cs", ctags("C#", "class struct interface enum method", "method"), True),
    "dart": ("dart", dart, True),
    "elixir": ("ex", script("Elixir's parser", "elixir", "elixir.exs"), True),
    "go": ("go", ctags("Go", "func type struct interface talias", "func"), True),
    "haskell": ("hs", hasktags, False),
    "hcl": ("tf", hcl, True),
    "java": (
        "java",
        ctags("Java", "class interface enum annotation method", "method"),
        True,
    ),
    "javascript": ("js jsx mjs cjs", TYPESCRIPT, True),
    "kotlin": (
        "kt",
        ctags("Kotlin", "class interface object method typealias", "method", is_unnamed),
        False,
    ),
    "lua": ("lua", ctags("Lua", "function", ""), False),
    "ocaml": (
        "ml",
        script(
            "OCaml's parser",
            "ocaml",
            "-I",
            "+compiler-libs",
            "ocamlcommon.cma",
            "ocaml.ml",
        ),
        True,
    ),
    "php": ("php", ctags("PHP", "class interface trait function"), True),
    "python": ("py", ctags("Python", "class function member", "function member"), True),
    "ruby": ("rb", script("Ruby's parser", "ruby", "ruby.rb"), True),
    "rust": (
        "rs",
        ctags(
            "Rust",
            "function method struct enum interface typedef macro",
            is_left_out=is_rust_detail,
        ),
        True,
    ),
    "scala": ("scala", script("Scalameta", "node", "scala.cjs"), True),
    "svelte": ("svelte", TYPESCRIPT, True),
    "swift": ("swift", pygments, False),
    "tsx": ("tsx", TYPESCRIPT, True),
    "typescript": ("ts", TYPESCRIPT, True),
    "vue": ("vue", TYPESCRIPT, True),
    "zig": ("zig", script("Zig's parser", "zig", "run", "zig.zig", "--"), True),
}
