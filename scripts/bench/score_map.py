#!/usr/bin/env python3
"""Scores a text report of a repository against the commits that came next.

  score_map.py REPO [--back 200] [--head HEAD] [--budgets 2000,4000] [--json] REPORT...

Build each REPORT from a checkout of HEAD~BACK (first parent). Only its first BUDGET*4
characters count.

Tasks    each first-parent commit in HEAD~BACK..HEAD, diffed against its first parent, renames
         followed; commits that change more than 20 source files (sweeps) are dropped.
Files    (task, modified non-test source file that existed at the base).
Symbols  (task, file, innermost function/method/type around a changed line), if that file
         defined the name at the base. Functions local to a function count as their parent.
         Definitions are found by regex + indentation, independently of any engine under test.

A report LOCATES a file when it has
  (a) its full path, or
  (b) a relative name that, joined to the directory header in force (a word ending in "/",
      nested by indentation), gives its path; "dir/{a,b}.py" is expanded; or
  (c) a base name or path suffix that matches exactly one tracked file.
`file` uses a-c, `strict` only a-b.
A symbol is WITH ITS FILE (`sym`) when its name is a whole word in that file's scope: from the
mention up to the next file mention on the line (words before a line's first mention go to it), and,
where the mention is the line's first word, the following lines until the next such file or directory
line or Markdown heading. `any` drops the file requirement: a generous upper bound.
"""

import argparse
import collections
import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

LANGUAGES = dict(py="py", rs="rs", go="go", c="c", h="c", lua="lua")
LANGUAGES |= dict.fromkeys(["ts", "tsx", "js", "jsx", "mjs"], "ts")
TEST = re.compile(
    r"(^|/)(tests?|testdata|__tests__|spec|fixtures|runtime[-_]tests)/|(^|/)test_[^/]*$|[._](test|spec)\.\w+$"
)
SWEEP = 20

# A function hides its locals, a type holds members, a member needs a type, and a skipped block hides all.
FUNCTION, TYPE, MEMBER, SKIP = range(4)
RUST_PUB = r"\s*(?:pub(?:\([^)]*\))? )?"
TS_EXPORT = r"(?:export )?(?:default )?"
PATTERNS = {
    "py": [(FUNCTION, r"\s*(?:async )?def (\w+)"), (TYPE, r"\s*class (\w+)\s*[(:\[]")],
    "rs": [
        (FUNCTION, RUST_PUB + r'(?:(?:const|async|unsafe|extern "C") )*fn (\w+)'),
        (TYPE, RUST_PUB + r"(?:struct|enum|trait|union|macro_rules!) (\w+)"),
        (SKIP, r"\s*mod (tests?) \{"),
    ],
    "go": [(FUNCTION, r"func (?:\([^)]*\) )?(\w+)"), (TYPE, r"type (\w+)")],
    "c": [
        (FUNCTION, r"(?:typedef )?(?:struct|union|enum) (?:__attribute__ ?\(\(\w+\)\) )?(\w+)\s*\{"),
        (FUNCTION, r"(?!typedef)[A-Za-z_][\w \t*]*?[ *](\w+) ?\((?!.*;\s*(?:/[*/].*)?$)"),
    ],
    "lua": [
        (FUNCTION, r"\s*(?:local )?function (?:\w+[.:])*(\w+)"),
        (FUNCTION, r"(?:local )?(?:\w+\.)*(\w+) = function\b"),
    ],
    "ts": [
        (TYPE, TS_EXPORT + r"(?:abstract )?class (\w+)"),
        (FUNCTION, TS_EXPORT + r"(?:declare )?(?:async )?(?:function\*?|interface|type|enum) (\w+)"),
        (FUNCTION, r"(?:export )?const (\w+)(?=.*(?:=>|function\b|[(<]$))"),
        (
            MEMBER,
            r"(?: {2}| {4}|\t)(?:(?:public|private|protected|static|async|get|set|readonly|override) )*"
            r"#?(\w+)(?:[(<]|.*= (?:async )?[(<])",
        ),
    ],
}
CONTINUES = re.compile(r"\s*(?:[){>\]]|where\b|#|//|/\*|--|\w+:\s*$)")
CLOSES = re.compile(r"\s*(?:\}|end\b)")
WORD = re.compile(r"[A-Za-z_]\w*")
TOKEN = re.compile(r"[\w.@+\-/]+")
BRACES = re.compile(r"([\w./-]*/)\{([\w., /-]+)\}([\w.]*)")


def language_of(path):
    return LANGUAGES.get(path.rpartition(".")[2])


def is_source(path):
    return bool(language_of(path)) and not TEST.search(path)


@dataclass
class Definition:
    name: str
    kind: int
    indent: int
    first: int
    last: int


def definitions(text, language):
    """The definitions in `text`, outer before inner."""
    found, stack, last, quoted = [], [], 0, False
    is_python = language == "py"
    for number, line in enumerate(text.split("\n"), 1):
        was_quoted, code = quoted, line.strip()
        if is_python and line.count('"""') % 2:
            quoted = not quoted
        if not code:
            continue
        if was_quoted or CONTINUES.match(line) and not (is_python and code.endswith(":")):
            if was_quoted or code[0] in "){>]":
                last = number
            continue
        indent = len(line) - len(line.lstrip())
        while stack and indent <= stack[-1].indent and not (is_python and code[0] in ")]"):
            closes = indent == stack[-1].indent and CLOSES.match(line)
            if closes and code[-1] in "{(":  # as in "}: Options) => {"
                break
            stack.pop().last = number if closes else last
        if not stack or stack[-1].kind == TYPE:
            for kind, pattern in PATTERNS[language]:
                match = re.match(pattern, line)
                if match and (kind != MEMBER or stack):
                    stack.append(Definition(match[1], kind, indent, number, number))
                    found.append(stack[-1])
                    break
        last = number
    for definition in stack:
        definition.last = last
    return [definition for definition in found if definition.kind != SKIP]


def touched(diff, defined):
    """The names of the innermost definitions around the lines that `diff` changes."""
    names = set()
    for start, count in re.findall(r"^@@ -(\d+)(?:,(\d+))? ", diff, re.M):
        start, count = int(start), int(count or 1)
        near = [it for it in defined if it.first <= start + count and it.last >= start]
        for line in range(start, start + count) if count else [start + 0.5]:
            names.update([it.name for it in near if it.first <= line <= it.last][-1:])
    return names


class Repo:
    def __init__(self, path):
        self.command = ["git", "-C", path, "-c", "core.quotepath=off"]
        self.known = {}
        pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.blobs = subprocess.Popen([*self.command, "cat-file", "--batch"], **pipes)

    def git(self, *args):
        return subprocess.check_output([*self.command, *args]).decode(errors="replace")

    def definitions(self, blob, path):
        if blob not in self.known:
            self.blobs.stdin.write(blob.encode() + b"\n")
            self.blobs.stdin.flush()
            header = self.blobs.stdout.readline().split()
            content = b"" if header[-1] == b"missing" else self.blobs.stdout.read(int(header[2]) + 1)
            self.known[blob] = definitions(content.decode(errors="replace"), language_of(path))
        return self.known[blob]

    def changes(self, revisions):
        """For each commit, oldest first: [(old path, new path, names or None where no line changed)]."""
        options = [
            "--reverse",
            "--first-parent",
            "-m",
            "-M",
            "-p",
            "-U0",
            "--full-index",
            "--diff-filter=MR",
            "--no-ext-diff",
        ]
        paths = [f"*.{extension}" for extension in LANGUAGES]
        log = self.git("log", *options, "--format=%x01commit", revisions, "--", *paths)
        for commit in log.split("\x01commit\n")[1:]:
            files = []
            for diff in commit.split("\ndiff --git ")[1:]:
                paths = re.match(r"a/(.*) b/(.*)", diff)
                if paths and is_source(paths[1]):
                    blob = re.search(r"^index (\w+)\.\.", diff, re.M)
                    names = blob and touched(diff, self.definitions(blob[1], paths[1]))
                    files.append((paths[1], paths[2], names))
            yield files


class Truth:
    """What the `back` commits before `head` changed."""

    def __init__(self, repo, back, head="HEAD"):
        self.base = repo.git("rev-parse", f"{head}~{back}").strip()
        self.tracked = set(repo.git("ls-tree", "-r", "-z", "--name-only", self.base).split("\0")[:-1])
        self.files, self.symbols, self.tasks = collections.Counter(), collections.Counter(), 0
        origin = {path: path for path in self.tracked}
        for files in repo.changes(f"{self.base}..{head}"):
            edits = [(origin.get(old), names) for old, _, names in files if names is not None]
            origin.update({new: origin.pop(old, None) for old, new, _ in files if old != new})
            existing = [(path, names) for path, names in edits if path]
            if len(edits) > SWEEP or not existing:
                continue
            self.tasks += 1
            for path, names in existing:
                self.files[path] += 1
                known = {it.name for it in repo.definitions(f"{self.base}:{path}", path)}
                self.symbols.update((path, name) for name in names & known)

        self.by_suffix, self.folders = collections.defaultdict(list), set()
        for path in self.tracked:
            parts = path.split("/")
            for cut in range(1, len(parts)):
                self.by_suffix["/".join(parts[cut:])].append(path)
                self.folders.add("/".join(parts[:cut]) + "/")

    def score(self, text, budget):
        end = budget * 4
        # A word that is cut in half doesn't count.
        while 0 < end < len(text) and TOKEN.match(text[end]):
            end -= 1
        text = text[:end]
        reading, words = Reading(self, text), set(WORD.findall(text))

        def share(counts, is_hit):
            hits = sum(count for key, count in counts.items() if is_hit(key))
            return round(100 * hits / max(1, counts.total()), 1)

        return dict(
            file=share(self.files, reading.loose.__contains__),
            strict=share(self.files, reading.strict.__contains__),
            sym=share(self.symbols, reading.pairs.__contains__),
            any=share(self.symbols, lambda symbol: symbol[1] in words),
            tokens=len(text) // 4,
        )


class Reading:
    """The files that a report locates, strictly and loosely, and its (file, word) pairs."""

    def __init__(self, truth, text):
        self.truth = truth
        self.strict, self.loose, self.pairs = set(), set(), set()
        self.headers = []  # (column, folder), outermost first
        self.block = None  # the file that the lines without one belong to
        for line in text.split("\n"):
            self.read(
                BRACES.sub(lambda m: " ".join(m[1] + it.strip() + m[3] for it in m[2].split(",")), line)
            )

    def read(self, line):
        if re.match(r"#+ ", line):
            self.block, self.headers = None, []
        owner, waiting = None, []
        for index, match in enumerate(it for it in TOKEN.finditer(line) if it[0].strip("-+.")):
            raw, column, is_first = match[0].rstrip("."), match.start(), index == 0
            token = raw.removeprefix("./")
            if raw.endswith("/") and self.enter(token, column, is_first):
                owner = None
            elif path := self.locate(token, column):
                owner, self.block = path, path if is_first else self.block
                self.pairs.update((file, word) for word in waiting for file in (path, self.block))
                waiting = []
            elif owner:
                self.pairs.update((owner, word) for word in WORD.findall(token))
            else:
                waiting += WORD.findall(token)
        self.pairs.update((self.block, word) for word in waiting)

    def enter(self, token, column, is_first):
        """Makes `token` the header in force, if it is a folder."""
        outer = [header for header in self.headers if is_first and header[0] < column]
        folder = outer[-1][1] + token if outer and outer[-1][1] + token in self.truth.folders else token
        if folder and folder not in self.truth.folders:
            return False
        self.headers = [*outer, (column, folder)]
        self.block = None if is_first else self.block
        return True

    def locate(self, token, column):
        if "." not in token and "/" not in token:  # a plain word such as "build"
            return None
        inside = [folder for at, folder in self.headers if at < column]
        inside = inside or [folder for at, folder in self.headers if at == column]
        candidates = [folder + token for folder in inside[-1:]] + [token]
        path = next((it for it in candidates if it in self.truth.tracked), None)
        if path:
            self.strict.add(path)
        elif "." in token and len(self.truth.by_suffix.get(token, ())) == 1:
            path = self.truth.by_suffix[token][0]
        if path:
            self.loose.add(path)
        return path


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repo")
    parser.add_argument("reports", nargs="+")
    parser.add_argument("--back", type=int, default=200)
    parser.add_argument("--head", default="HEAD")
    parser.add_argument("--budgets", default="2000,4000")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_intermixed_args()

    truth = Truth(Repo(args.repo), args.back, args.head)
    rows = [
        dict(report=report, budget=budget, **truth.score(Path(report).read_text("utf-8", "replace"), budget))
        for report in args.reports
        for budget in map(int, args.budgets.split(","))
    ]
    head = dict(
        base=truth.base[:10],
        tasks=truth.tasks,
        file_pairs=truth.files.total(),
        symbol_pairs=truth.symbols.total(),
    )
    if args.json:
        print(json.dumps(dict(head, scores=rows)))
    else:
        for row in [head, *rows]:
            print(" ".join(f"{key}={value}" for key, value in row.items()))


if __name__ == "__main__":
    main()
