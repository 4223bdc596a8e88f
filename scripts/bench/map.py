#!/usr/bin/env python3
"""Measures the project map, with graphify and bare parsing as peers in the same run.

Each REPO is a local git repository, which is cloned and left as it is. The map is scored at HEAD~200
(see score_map.py) and timed at HEAD, each time in a new Neovim. Needs nvim, graphify and cargo on PATH,
and the library built.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean, mean, median

import score_map
from map_synthetic import write_project

HERE = Path(__file__).resolve().parent
BACK, TOKENS, RUNS = 200, 4000, 5
LARGE = 100_000
# The map trusts the time stamp of a file once that is two seconds old.
SETTLE_SECONDS = 2.1
NEW_FUNCTION = {
    "py": "def bench_edit():\n    pass",
    "rs": "fn bench_edit() {}",
    "go": "func benchEdit() {}",
    "c": "void bench_edit(void) {}",
    "lua": "local function bench_edit() end",
    "ts": "function benchEdit() {}",
}


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def f1(root, cache, kind="whole"):
    environment = os.environ | {"XDG_CACHE_HOME": str(cache), "XDG_CONFIG_HOME": str(cache)}
    return json.loads(run("nvim", "--clean", "-l", HERE / "map.lua", root, kind, env=environment))


def f1_cold(root, cache, kind="whole"):
    shutil.rmtree(cache, ignore_errors=True)
    return f1(root, cache, kind)


def graphify(root, home):
    home.mkdir(exist_ok=True)
    settings = dict(HOME=str(home), GRAPHIFY_OUT=str(home / "out"), GRAPHIFY_NO_AUTO_REFRESH="1")
    environment = os.environ | settings | dict(PYTHONSAFEPATH="1", PYTHONHASHSEED="0")
    started = time.perf_counter()
    run("graphify", "update", ".", cwd=root, env=environment, stderr=subprocess.DEVNULL)
    return time.perf_counter() - started


def build_parse_only():
    command = "cargo build --quiet --release --locked --example map_parse_only --message-format=json"
    messages = map(json.loads, run(*command.split(), cwd=HERE).splitlines())
    return next(it["executable"] for it in messages if it.get("executable"))


def edit(root, count):
    """Puts a new function at the top of the source file that was changed last."""
    changed = run("git", "-C", root, "log", "-200", "--format=", "--name-only").splitlines()
    existing = [path for path in changed if (root / path).is_file()]
    path = next(filter(score_map.is_source, existing), existing[0])
    function = NEW_FUNCTION.get(score_map.language_of(path), "").replace("dit", f"dit{count}")
    (root / path).write_bytes(f"{function}\n".encode() + (root / path).read_bytes())


def clone(repo, scratch):
    root = scratch / Path(repo).resolve().name
    run("git", "clone", "--quiet", "--shared", repo, root)
    return root


def score(repo, scratch):
    root = clone(repo, scratch)
    truth = score_map.Truth(score_map.Repo(root), BACK)
    run("git", "-C", root, "checkout", "--quiet", truth.base)
    scores = truth.score(f1_cold(root, scratch / "cache")["text"], TOKENS)
    return len(truth.tracked), scores["file"], scores["sym"]


def times(repo, scratch, parse_only):
    root, cache, home = clone(repo, scratch), scratch / "cache", scratch / "home"
    time.sleep(SETTLE_SECONDS)
    peer_cold = graphify(root, home)
    # In turns, so that both meet the same load.
    pairs = [(float(run(parse_only, root)), f1_cold(root, cache)["seconds"]) for _ in range(RUNS)]
    parse, cold = map(median, zip(*pairs, strict=True))
    warm = []
    for count in range(RUNS):
        edit(root, count)
        warm.append(f1(root, cache))
    if warm[-1]["text"] != f1_cold(root, cache)["text"]:
        raise SystemExit(f"{repo}: the map after an edit differs from a cold one")
    return parse, cold, peer_cold, median(it["seconds"] for it in warm), graphify(root, home)


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def each(repos, measure, *args):
    for repo in repos:
        with tempfile.TemporaryDirectory() as scratch:
            yield Path(repo).resolve().name, measure(repo, Path(scratch), *args)


def report_scores(repos):
    header("repository", "files", "files located, %", "symbols located, %")
    scores = []
    for name, (tracked, files, symbols) in each(repos, score):
        row(name, tracked, files, symbols)
        scores.append((files, symbols))
    row("mean", "", *(f"{mean(column):.1f}" for column in zip(*scores, strict=True)))


def report_times(repos):
    parse_only = build_parse_only()
    peer = ["graphify, s", "times faster"]
    header("repository", "parse only, ms", "1.5 × that + 30", "cold, ms", *peer, "one edit, ms", *peer)
    ratios = []
    for name, (parse, cold, peer_cold, warm, peer_warm) in each(repos, times, parse_only):
        pairs = [(cold, peer_cold), (warm, peer_warm)]
        cells = [it for own, other in pairs for it in (round(own * 1e3), f"{other:.1f}", round(other / own))]
        row(name, round(parse * 1e3), round(parse * 1.5e3 + 30), *cells)
        ratios.append([other / own for own, other in pairs])
    cold, warm = (round(geometric_mean(column)) for column in zip(*ratios, strict=True))
    row("geometric mean", "", "", "", "", cold, "", "", warm)


def report_scale():
    header("generated files", "build", "seconds", "peak memory of Neovim, MB", "partial")
    whole = []
    for files in (LARGE // 10, LARGE):
        with tempfile.TemporaryDirectory() as scratch:
            root, cache = Path(scratch, "project"), Path(scratch, "cache")
            write_project(root, files)
            time.sleep(SETTLE_SECONDS)
            results = {
                "launch, empty cache": f1_cold(root, cache, "launch"),
                "whole map, empty cache": f1_cold(root, cache),
                "launch, full cache": f1(root, cache, "launch"),
            }
        for build, it in results.items():
            partial = "yes" if "is partial" in it["text"] else "no"
            row(files, build, f"{it['seconds']:.2f}", round(it["peak_mb"]), partial)
        whole.append([results[it]["seconds"] for it in ("whole map, empty cache", "launch, full cache")])
    cold, warm = (large / small for small, large in zip(*whole, strict=True))
    print(f"\n10 × the files: {cold:.1f} × the time with an empty cache, {warm:.1f} × with a full one.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repos", nargs="*", metavar="REPO")
    parser.add_argument("--only", choices=["scores", "times", "scale"])
    args = parser.parse_args()
    if args.repos and args.only in (None, "scores"):
        report_scores(args.repos)
    if args.repos and args.only in (None, "times"):
        report_times(args.repos)
    if args.only in (None, "scale"):
        report_scale()


if __name__ == "__main__":
    main()
