#!/usr/bin/env python3
"""Compares the functions and types that F1 finds with those that an independent tool finds.

  names.py [--show N] LANGUAGE=FOLDER...      for example: names.py go=../gin c=../libuv

The files are those of that language in FOLDER, less tests, vendored and generated code, and any that
the tool cannot read. The unit is a
name in a file, so overloads count once. Definitions within a function are local and count for neither
side, and nor do prototypes. --show prints N of the differences each way.

  found    of the tool's functions and types, the share that F1 has
  right    of F1's functions and types, the share that the tool has under any kind

names_peers/peers.py says which tool judges each language, and what must be installed.
"""

import argparse
import json
import os
import random
import re
import subprocess
from pathlib import Path

from names_peers.peers import LANGUAGES

HERE = Path(__file__).resolve().parent
SKIPPED_FOLDERS = re.compile(
    r"(?i)\..*|.*tests?|spec|__tests__|fixtures|testdata|vendor|deps|node_modules|3rdparty"
)
SKIPPED_FILES = re.compile(r".*([._](test|spec|min|g)\.\w+|Tests?\.\w+)$")


def files_of(folder, extensions):
    for parent, folders, names in os.walk(Path(folder).resolve()):
        folders[:] = sorted(it for it in folders if not SKIPPED_FOLDERS.fullmatch(it))
        for name in sorted(names):
            if name.rpartition(".")[2] in extensions.split() and not SKIPPED_FILES.match(name):
                yield os.path.join(parent, name)


def build():
    command = "cargo build --quiet --release --locked --example names_found --message-format=json"
    messages = map(json.loads, subprocess.check_output(command.split(), cwd=HERE).splitlines())
    return next(it["executable"] for it in messages if it.get("executable"))


def outlines(program, paths):
    output = subprocess.check_output([program], input="\n".join(paths), text=True)
    return {it["path"]: it["symbols"] for it in map(json.loads, output.splitlines())}


def is_nested(lines, line, symbols):
    """For a tool that knows no scopes: whether `line` is indented within a function or a value."""

    def indent(number):
        return len(lines[number - 1]) - len(lines[number - 1].lstrip())

    around = (it for it in symbols if it["kind"] != "Type" and it["line"] < line <= it["last"])
    return any(indent(line) > indent(it["line"]) for it in around)


def compare(program, language, folder):
    """The numbers of names that each side has, and the names that the other lacks."""
    extensions, peer, knows_scopes = LANGUAGES[language]
    own = outlines(program, files_of(folder, extensions))
    theirs = {path: [] for path in own}
    for tag in peer(list(own)):
        theirs[tag.path].append(tag)
    own = {path: symbols for path, symbols in own.items() if all(tag.line for tag in theirs[path])}
    wanted, offered, missed, wrong = 0, 0, [], []
    for path, symbols in own.items():
        lines = Path(path).read_text("utf-8", "replace").split("\n")
        tags = [it for it in theirs[path] if it.counts]
        tags = tags if knows_scopes else [it for it in tags if not is_nested(lines, it.line, symbols)]
        expected = {it.name: it.line for it in tags}
        found = {it["name"]: it["line"] for it in symbols if it["kind"] != "Value"}
        wanted, offered = wanted + len(expected), offered + len(found)

        def lacking(names, known, path=path, lines=lines):
            return [
                (path, at, name, lines[at - 1].strip()) for name, at in names.items() if name not in known
            ]

        missed += lacking(expected, {it["name"] for it in symbols})
        wrong += lacking(found, {it.name for it in theirs[path]})
    return len(own), wanted, offered, missed, wrong


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pairs", nargs="+", metavar="LANGUAGE=FOLDER")
    parser.add_argument("--show", type=int, default=0)
    parser.add_argument("--program", help="names_found, if it is built already")
    args = parser.parse_args()
    program = args.program or build()
    print("| language | repository | tool | files | names | found, % | right, % |\n" + "| --- " * 7 + "|")
    for language, folder in (pair.split("=", 1) for pair in args.pairs):
        files, wanted, offered, missed, wrong = compare(program, language, folder)
        shares = [
            f"{100 - 100 * len(bad) / max(1, total):.1f}"
            for bad, total in [(missed, wanted), (wrong, offered)]
        ]
        cells = [
            language,
            Path(folder).resolve().name,
            LANGUAGES[language][1].__doc__,
            files,
            wanted,
            *shares,
        ]
        print("|", " | ".join(map(str, cells)), "|", flush=True)
        for label, names in [("missed", missed), ("wrong", wrong)]:
            for path, line, name, code in sorted(random.Random(1).sample(names, min(args.show, len(names)))):
                print(f"  {label} {os.path.relpath(path, folder)}:{line} {name}: {code[:90]}")


if __name__ == "__main__":
    main()
