"""Scores the context given for a request against the change that really answered it.

A task is a request (a commit's subject, or an issue's text), the commit before the change, and the
functions and types that the change touched. The context is made in a checkout of that commit, whose
history ends there. Only its first 10,000 characters count.

shown    The text has a changed file's path and the code at one of its changes: the three nearest lines
         of any substance, whatever their indentation.
located  Shown, or one of the first 20 `path:line` or `path:first-last` references is a changed definition.
"""

import json
import re
import subprocess
from pathlib import Path

import score_map
from score_map import FUNCTION, TYPE

LIMIT, REFERENCES = 10_000, 20
CHORE = re.compile(
    r"(?i)^(chore|docs?|test|ci|build|style|release|refactor|revert|bump)"
    r"|typo|lint|clippy|comment|\bdocs?\b|docum|merge"
)
REFERENCE = re.compile(r"([\w.@+\-/\[\]()]*\w):(\d+)(?:-(\d+))?")

# Three languages on which the map is not scored. As for the others, F1's parser plays no part.
score_map.LANGUAGES |= dict(ex="ex", zig="zig", dart="dart")
score_map.PATTERNS |= {
    "ex": [(FUNCTION, r"\s*def(?:p|macro|macrop)? (\w+)")],
    "zig": [
        (FUNCTION, r"\s*(?:pub )?(?:export |inline )?fn (\w+)"),
        (TYPE, r"\s*(?:pub )?const (\w+) = (?:packed |extern )?(?:struct|enum|union)"),
        (score_map.SKIP, r"(test) "),
    ],
    "dart": [
        (TYPE, r"(?:abstract |final |sealed |base )*(?:class|mixin|enum|extension) (\w+)"),
        (FUNCTION, r"(?: {2})?(?:[\w<>?,.]+ )+(?:get )?(\w+)(?:<.*>)?(?:\(| (?:async )?(?:\{|=>))"),
    ],
}


def changes(repo, base, diff):
    """For each definition that `diff` changes: its file, name and lines, and where in it the changes are."""
    found = {}
    for part in re.split(r"^diff --git ", diff, flags=re.M)[1:]:
        path = re.match(r"a/(.*) b/", part)
        if not path or not score_map.is_source(path[1]) or "\nnew file" in part[:400]:
            continue
        defined, at, is_changing = repo.definitions(f"{base}:{path[1]}", path[1]), 0, False
        for line in part.split("\n"):
            if hunk := re.match(r"@@ -(\d+)(?:,(\d+))?", line):
                at, is_changing = int(hunk[1]) + (hunk[2] == "0"), False
            elif at:
                place = at - 0.5 * line.startswith("+")
                if line[:1] in ("+", "-") and not is_changing:
                    for it in [it for it in defined if it.first <= place <= it.last][-1:]:
                        found.setdefault((path[1], it.name, it.first, it.last), []).append(place)
                is_changing = line[:1] in ("+", "-")
                at += not line.startswith("+")
    keys = ("file", "name", "first", "last")
    return [dict(zip(keys, definition, strict=True), at=at) for definition, at in found.items()]


def tasks(source, count, head="HEAD"):
    """Tasks from the latest commits that change one to three definitions and are no chore."""
    repo, found = score_map.Repo(source), []
    for line in repo.git("log", "--no-merges", "-900", "--format=%H %P %s", head).splitlines():
        commit, parent, subject = [*line.split(" ", 2), ""][:3]
        subject = re.sub(r"\s*\(#\d+\)", "", subject)
        if len(found) < count and parent and len(subject.split()) >= 5 and not CHORE.search(subject):
            try:
                changed = changes(repo, parent, repo.git("diff", "-U0", "--no-renames", parent, commit))
            except subprocess.CalledProcessError:
                continue  # The clone lacks a blob.
            if 1 <= len(changed) <= 3:
                found.append(dict(id=commit[:10], commit=parent, text=subject, changes=changed))
    return found


def load(argument, count):
    """The name, repository and tasks of `REPO`, `REPO@COMMIT` or `REPO=TASKS.jsonl`."""
    place, _, file = argument.partition("=")
    source, _, head = place.partition("@")
    source = Path(source).resolve()
    if file:
        lines = Path(file).read_text().splitlines()
        return Path(file).stem, source, [json.loads(line) for line in lines]
    return source.name, source, tasks(source, count, head or "HEAD")


def checkouts(source, root, todo):
    """Clones `source` to `root`, and yields each task with its commit checked out."""

    def git(*args, **options):
        return subprocess.run(["git", "-C", root, *args], capture_output=True, **options).stdout

    subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", source, root], check=True)
    # No branch or tag may lead to the answer.
    git("update-ref", "--no-deref", "--stdin", input=git("for-each-ref", "--format=delete %(refname)"))
    for task in todo:
        git("checkout", "--quiet", "--force", "--detach", task["commit"])
        yield task


def squeeze(text):
    return re.sub(r"\s+", "", text)


def judge(task, text, root):
    """Whether `text` shows and locates the task's change. `root` has the task's commit checked out."""
    text = text[:LIMIT]
    flat, shown, located = squeeze(text), False, False
    references = list(dict.fromkeys(REFERENCE.findall(text)))[:REFERENCES]
    for change in task["changes"]:
        if change["file"] not in text:
            continue
        start, end = change["first"], change["last"]
        lines = list(enumerate(Path(root, change["file"]).read_text(errors="replace").split("\n"), 1))
        solid = [(n, squeeze(line)) for n, line in lines[start - 1 : end] if len(squeeze(line)) >= 8]
        for at in change["at"]:
            nearest = sorted(solid, key=lambda pair, at=at: abs(pair[0] - at))[:3]
            shown |= bool(nearest) and all(line in flat for _, line in nearest)
        for path, first, last in references:
            first, last = int(first), int(last or first)
            with_its_comment = start - 30 <= first < start <= last <= end + 2
            located |= path.lstrip("(") == change["file"] and (start <= first <= end or with_its_comment)
    return shown, shown or located
