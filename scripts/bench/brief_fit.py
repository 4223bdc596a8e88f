#!/usr/bin/env python3
"""Fits the weights of the brief's ranking, and writes src/brief/weights.json. Needs numpy and cargo.

Each SET is `REPO`, `REPO@COMMIT` or `REPO=TASKS.jsonl`; see score_brief.py. The present weights choose
which definitions are fitted to, so after a change to the signals, run it twice.
"""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import score_brief

HERE = Path(__file__).resolve().parent
WEIGHTS = HERE.parent.parent / "src/brief/weights.json"
# The signals of a definition start with its file's, and end with its ties to other definitions.
FILE_SIGNALS, LAST_SIGNALS = 43, 16
TASKS_PER_REPO, NEURONS, NETWORKS = 120, 8, 3
# Real issues are scarce, so each task from a file counts this many times.
ISSUE_WEIGHT = 3
BATCH, EPOCHS, RATE, DECAY = 32, 12, 0.01, 0.012


class Ranker:
    """The brief's engine, in a process of its own."""

    def __init__(self, program, root, cache):
        pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.process = subprocess.Popen([program, root, cache], **pipes)

    def ask(self, verb, text):
        print(json.dumps([verb, text]), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


def build():
    command = "cargo build --quiet --release --locked --example brief_signals --message-format=json"
    messages = map(json.loads, subprocess.check_output(command.split(), cwd=HERE).splitlines())
    return next(it["executable"] for it in messages if it.get("executable"))


def requests(source, task):
    """The task's request and, as a stand-in for an issue, its commit's whole message if that is long."""
    show = ["git", "-C", source, "log", "-1", "--format=%b", task["id"]]
    body = subprocess.run(show, capture_output=True, text=True, errors="replace").stdout
    body = re.sub(r"(?im)^[\w-]+-by:.*$", "", body).strip()
    return [task["text"]] + [f"{task['text']}\n{body}"] * (len(body) > 200)


def example(task, finalists):
    """For each finalist: its signals, its prior, whether it was changed, whether its file was, and its file.
    Then the same first three for the stretches of each long definition that was changed."""
    # One that is there only because the request points at it lacks the last signals.
    width = max((len(it["signals"]) for it in finalists), default=0)
    finalists = [it for it in finalists if len(it["signals"]) == width]
    changed, paths = {it["file"] for it in task["changes"]}, sorted({it["path"] for it in finalists})

    def has_change(path, first, last):
        places = [at for it in task["changes"] if it["file"] == path for at in it["at"]]
        return any(first - 0.5 <= at <= last + 0.5 for at in places)

    def rows(signals, priors, rights):
        return np.array(signals, np.float32), np.array(priors, np.float32), np.array(rights, bool)

    def stretches(it):
        rights = [has_change(it["path"], first, last) for first, last, _ in it["stretches"]]
        return rows([signals for *_, signals in it["stretches"]], [0] * len(rights), rights)

    rights = [
        it["path"] in changed and any(has_change(it["path"], *run) for run in it["runs"]) for it in finalists
    ]
    return (
        *rows([it["signals"] for it in finalists], [it["prior"] for it in finalists], rights),
        np.array([it["path"] in changed for it in finalists]),
        np.array([paths.index(it["path"]) for it in finalists]),
        [stretches(it) for it, right in zip(finalists, rights, strict=True) if right and it["stretches"]],
    )


def examples(program, source, tasks):
    with tempfile.TemporaryDirectory() as scratch:
        root, ranker = Path(scratch, "project"), None
        for task in score_brief.checkouts(source, root, tasks):
            ranker = ranker or Ranker(program, root, Path(scratch, "cache"))
            for text in requests(source, task):
                yield example(task, ranker.ask("signals", text))


def train(lists, neurons, seed=0):
    """Raises the chance that a softmax gives to any right row of each list of (signals, priors, rights)."""
    lists, random = [it for it in lists if it[2].any()], np.random.default_rng(seed)
    rows = np.concatenate([it[0] for it in lists])
    mean, spread = rows.mean(0), rows.std(0) + 0.2
    width = len(mean)
    weights = [np.zeros(width), random.normal(0, 0.08, (width, neurons)), np.zeros(neurons)]
    weights = [it.astype(np.float32) for it in [*weights, random.normal(0, 0.1, neurons)]]
    moments = [[np.zeros_like(it), np.zeros_like(it)] for it in weights]
    batches = len(lists) // BATCH
    order = [it for _ in range(EPOCHS) for it in np.array_split(random.permutation(len(lists)), batches)]
    for step, batch in enumerate(order, 1):
        signals, priors, rights = (np.concatenate([lists[it][part] for it in batch]) for part in range(3))
        sizes = [len(lists[it][0]) for it in batch]
        slopes = gradient(weights, (signals - mean) / spread, priors, rights, sizes)
        # Adam, with a rate that falls to nothing.
        for weight, slope, (first, second) in zip(weights, slopes, moments, strict=True):
            slope = slope + DECAY * weight
            first += 0.1 * (slope - first)
            second += 0.01 * (slope**2 - second)
            scale = np.sqrt(second / (1 - 0.99**step)) + 1e-6
            weight -= RATE * (1 - step / len(order)) * first / (1 - 0.9**step) / scale
    direct, inputs, biases, outputs = weights
    inputs = inputs / spread[:, None]
    return direct / spread, inputs, biases - mean @ inputs, outputs


def gradient(weights, signals, priors, rights, sizes):
    direct, inputs, biases, outputs = weights
    starts = np.cumsum([0, *sizes[:-1]])
    hidden = np.maximum(signals @ inputs + biases, 0)
    scores = signals @ direct + hidden @ outputs + priors
    odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-20

    def shares(values):
        return values / np.repeat(np.add.reduceat(values, starts), sizes)

    error = (shares(odds) - shares(odds * rights)) / len(sizes)
    back = error[:, None] * outputs * (hidden > 0)
    return error @ signals, signals.T @ back, back.sum(0), error @ hidden


def by_file(signals, priors, _, in_changed_file, files):
    rows = np.unique(files, return_index=True)[1]
    return signals[rows, :FILE_SIGNALS], priors[rows] * 0, in_changed_file[rows]


def fit(found):
    def rounded(values):
        return [float(f"{it:.3g}") for it in values]

    found = [it for it in found if len(it[0])]
    # The mean of a few small networks is steadier than one larger one.
    networks = [train([it[:3] for it in found], NEURONS, seed) for seed in range(NETWORKS)]
    return dict(
        file=rounded(train([by_file(*it[:5]) for it in found], 0)[0]),
        unit=rounded(train([(it[0][:, :-LAST_SIGNALS], *it[1:3]) for it in found], 0)[0]),
        stretch=rounded(train([part for it in found for part in it[5]], 0)[0]),
        direct=rounded(np.mean([it[0] for it in networks], 0)),
        neurons=[
            [rounded(weights), *rounded([bias, output / NETWORKS])]
            for _, inputs, biases, outputs in networks
            for weights, bias, output in zip(inputs.T, biases, outputs, strict=True)
            if abs(output) > 0.01
        ],
    )


def write(model):
    WEIGHTS.write_text(json.dumps(model).replace("[[", "\n[[").replace("], [", "],\n[") + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="+", metavar="SET")
    arguments = parser.parse_args().sets
    sets = [score_brief.load(it, TASKS_PER_REPO) for it in arguments]
    program = build()
    found = []
    for argument, (_, source, tasks) in zip(arguments, sets, strict=True):
        found += list(examples(program, source, tasks)) * (ISSUE_WEIGHT if "=" in argument else 1)
    write(fit(found))


if __name__ == "__main__":
    main()
