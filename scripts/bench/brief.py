#!/usr/bin/env python3
"""Measures the brief through a real Neovim, with codegraph as its peer in the same run.

Each SET is a local git repository, which is cloned and left as it is: `REPO` or `REPO@COMMIT` for tasks
from its latest commits, or `REPO=TASKS.jsonl` for tasks from a file. score_brief.py has the rules. Needs
nvim on PATH and the library built. The peer runs with no network, which needs Linux and `unshare`.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import geometric_mean, mean, median

import score_brief
from map_synthetic import write_project

from map import header, row

HERE = Path(__file__).resolve().parent
TASKS, RUNS, LARGE = 30, 5, 100_000
# The index trusts a time stamp once it is this old.
SETTLE_SECONDS = 2.1


@contextmanager
def neovim(root, cache):
    """Yields a function that sends a verb and a text to brief.lua."""
    environment = os.environ | {"XDG_CACHE_HOME": str(cache), "XDG_CONFIG_HOME": str(cache)}
    pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    with subprocess.Popen(
        ["nvim", "--clean", "-l", HERE / "brief.lua", root], env=environment, **pipes
    ) as it:

        def ask(verb, text=""):
            print(json.dumps([verb, text]), file=it.stdin, flush=True)
            return json.loads(it.stdout.readline())

        yield ask


def codegraph(program, root, *args):
    """What it prints, and the milliseconds that it took."""
    environment = dict(PATH=os.environ["PATH"], HOME=str(root.parent), DO_NOT_TRACK="1")
    command = ["unshare", "--map-root-user", "--net", program, *args]
    started = time.perf_counter()
    done = subprocess.run(command, cwd=root, env=environment, capture_output=True, check=True)
    return done.stdout.decode(errors="replace"), (time.perf_counter() - started) * 1e3


def scores(source, tasks, scratch, peer):
    """Per task: shown, located, whether a prompt gets a brief, and the peer's shown and located."""
    root = scratch / "project"
    root.mkdir()
    with neovim(root, scratch / "cache") as ask:
        for number, task in enumerate(score_brief.checkouts(source, root, tasks)):
            if number == 0:
                ask("hold")
            spoken = ask("prompt", task["text"])["text"]
            result = [
                *score_brief.judge(task, spoken or ask("find", task["text"])["text"], root),
                bool(spoken),
            ]
            if peer:
                codegraph(peer, root, *(["sync"] if number else ["init", "--yes"]))
                result += score_brief.judge(
                    task, codegraph(peer, root, "explore", "--", task["text"])[0], root
                )
            yield result


def percentages(results):
    return [f"{100 * mean(column):.1f}" for column in zip(*results, strict=True)]


def report_scores(sets, peer):
    peer_columns = ["codegraph: shown, %", "located, %"] if peer else []
    header("tasks", "", "shown, %", "located, %", "a prompt gets it, %", *peer_columns)
    everything = []
    for name, source, tasks in sets:
        with tempfile.TemporaryDirectory() as scratch:
            results = list(scores(source, tasks, Path(scratch), peer))
        row(name, len(results), *percentages(results))
        everything += results
    row("all", len(everything), *percentages(everything))


@contextmanager
def checkout(source, tasks):
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "project")
        next(score_brief.checkouts(source, root, tasks))
        time.sleep(SETTLE_SECONDS)
        yield root, Path(scratch, "cache")


def report_quiet(sets):
    lines = (HERE / "brief_messages.txt").read_text().splitlines()
    messages = [line for line in lines if not line.startswith("#")]
    header("repository", f"briefs for {len(messages)} messages that need none", "for those not tuned on")
    for name, source, tasks in sets:
        with checkout(source, tasks) as (root, cache), neovim(root, cache) as ask:
            ask("hold")
            spoke = [ask("prompt", message)["text"] is not None for message in messages]
        row(name, sum(spoke), f"{sum(spoke[1::2])} of {len(spoke[1::2])}")


def times(root, cache, texts, peer):
    """Milliseconds for the first answer and for later ones: F1's, then the peer's."""
    firsts = []
    for _ in range(RUNS):
        shutil.rmtree(cache, ignore_errors=True)
        with neovim(root, cache) as ask:
            firsts.append(ask("find", texts[0])["ms"])
            later = median(ask("find", text)["ms"] for text in texts[1:])
    if not peer:
        return (median(firsts), later), None
    start = codegraph(peer, root, "init", "--yes")[1]
    explores = [codegraph(peer, root, "explore", "--", text)[1] for text in texts]
    return (median(firsts), later), (start + explores[0], median(explores[1:]))


def report_times(sets, peer):
    beside = ["codegraph, ms", "times sooner"] if peer else []
    header("repository", "first answer, ms", *beside, "later ones, ms", *beside)
    ratios = []
    for name, source, tasks in sets:
        with checkout(source, tasks) as (root, cache):
            own, other = times(root, cache, [task["text"] for task in tasks[: 2 * RUNS]], peer)
        if peer:
            ratios.append([b / a for a, b in zip(own, other, strict=True)])
            own = [it for cells in zip(own, other, ratios[-1], strict=True) for it in cells]
        row(name, *map(round, own))
    if ratios:
        first, later = (round(geometric_mean(column)) for column in zip(*ratios, strict=True))
        row("geometric mean", "", "", first, "", "", later)


def report_scale():
    header(f"in {LARGE:,} generated files", "ms", "editor held, ms", "memory of Neovim, MB")
    with tempfile.TemporaryDirectory() as scratch:
        root, request = Path(scratch, "project"), "merge_invoice_17 in Unit17 gives a wrong total"
        write_project(root, LARGE)
        time.sleep(SETTLE_SECONDS)
        with neovim(root, Path(scratch, "cache")) as ask:

            def measure(what, verb, text="", runs=RUNS, before=lambda: None):
                results = [(before(), ask(verb, text))[1] for _ in range(runs)]
                row(
                    what,
                    *(round(median(it[key] for it in results)) for key in ("ms", "held_ms", "memory_mb")),
                )

            def write(path):
                path.write_text(f"def edited_{time.time_ns()}(): pass\n")

            measure("before", "hold", runs=1)
            measure("first answer, empty cache", "find", request, runs=1)
            measure("an answer", "find", request)
            measure("a prompt that gets none", "prompt", "thanks, commit that")
            measure("a prompt of 1 MiB", "prompt", f"{request}\n" * (2**20 // len(request)))
            measure("usages of two names", "usages", "Unit17 merge_invoice_17")
            folder = root / "area1/package1"
            measure("an answer after an edit", "find", request, before=lambda: write(folder / "unit100.py"))
            measure(
                "after a new file", "find", request, before=lambda: write(folder / f"new{time.time_ns()}.py")
            )
            row("after the last session", "", "", round(ask("release")["memory_mb"]))
        with neovim(root, Path(scratch, "cache")) as ask:
            measure("first answer, full cache", "find", request, runs=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="*", metavar="SET")
    parser.add_argument("--only", choices=["scores", "quiet", "times", "scale"])
    parser.add_argument("--codegraph", type=shutil.which, help="its program; without it F1 runs alone")
    args = parser.parse_args()
    sets = [score_brief.load(it, TASKS) for it in args.sets]
    peer = args.codegraph and Path(args.codegraph).absolute()
    if sets and args.only in (None, "scores"):
        report_scores(sets, peer)
    if sets and args.only in (None, "quiet"):
        report_quiet(sets)
    if sets and args.only in (None, "times"):
        report_times(sets, peer)
    if args.only in (None, "scale"):
        report_scale()


if __name__ == "__main__":
    main()
