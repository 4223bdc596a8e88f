"""Writes a project of any size, for measuring how the map scales.

Each package has 100 files of about 2 kB in one of four languages. A file has three imports that
resolve, a type, and ten functions.
"""

import random
import subprocess

FILES_PER_PACKAGE = 100
VERBS = [
    "read",
    "write",
    "parse",
    "build",
    "check",
    "merge",
    "split",
    "load",
    "store",
    "render",
    "match",
    "resolve",
]
NOUNS = [
    "order",
    "invoice",
    "session",
    "account",
    "cache",
    "index",
    "stream",
    "token",
    "report",
    "schema",
    "route",
    "queue",
]

# The extension, a line of the head, the start of the type, a function, and the end of the type.
LANGUAGES = [
    (
        "ts",
        "import {{ Unit{n} }} from './unit{n}'",
        "export class Unit{n} {{",
        "  /** Works out the {name}. */\n  {name}(items: number[], limit: number): number {{\n"
        "    let total = 0\n    for (const item of items) {{\n{steps}    }}\n    return total\n  }}\n",
        "}",
    ),
    (
        "py",
        "from .unit{n} import Unit{n}",
        "class Unit{n}:",
        '    def {name}(self, items, limit):\n        """Works out the {name}."""\n'
        "        total = 0\n        for item in items:\n{steps}        return total\n",
        "",
    ),
    (
        "rs",
        "use super::unit{n}::Unit{n};",
        "pub struct Unit{n};\nimpl Unit{n} {{",
        "    /// Works out the {name}.\n    pub fn {name}(items: &[u64], limit: u64) -> u64 {{\n"
        "        let mut total = 0;\n        for item in items {{\n{steps}        }}\n"
        "        total\n    }}\n",
        "}",
    ),
    (
        "java",
        "import app.{package}.Unit{n};",
        "public class Unit{n} {{",
        "  /** Works out the {name}. */\n  int {name}(int[] items, int limit) {{\n"
        "    int total = 0;\n    for (int item : items) {{\n{steps}    }}\n    return total;\n  }}\n",
        "}",
    ),
]


def write_project(root, files):
    chance = random.Random(0)
    for n in range(files):
        group = n // FILES_PER_PACKAGE
        package, first = f"package{group}", group * FILES_PER_PACKAGE
        extension, use, start, function, end = LANGUAGES[group % len(LANGUAGES)]
        lines = [f"package app.{package};"] if extension == "java" else []
        lines += [
            use.format(n=first + chance.randrange(FILES_PER_PACKAGE), package=package) for _ in range(3)
        ]
        lines.append(start.format(n=n))
        for verb in VERBS:
            steps = "            total += item % limit;\n" * chance.choice([1, 1, 1, 2, 4])
            lines.append(function.format(name=f"{verb}_{chance.choice(NOUNS)}_{n % 997}", steps=steps))
        folder = root / f"area{group % 30}" / package
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"unit{n}.{extension}").write_text("\n".join([*lines, end, ""]))

    git = [
        "git",
        "-C",
        root,
        "-c",
        "user.name=bench",
        "-c",
        "user.email=bench@example.com",
        "-c",
        "gc.auto=0",
    ]
    for command in (["init"], ["add", "."], ["commit", "--message", "Start"]):
        subprocess.run([*git, *command], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
