"""Takes the README's picture: the real Claude Code, primed on this repository by the scripted model.

Usage: picture.py OUTPUT.svg      (inside tests/agents/sandbox.sh; needs nvim, tmux and rich)
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rich.console import Console
from rich.text import Text

PLUGIN = Path(__file__).resolve().parents[2]
AGENTS = PLUGIN / "tests/agents"
COLUMNS, LINES, PORT = 150, 32, "8100"


def tmux(*args):
    command = ["tmux", "-u", "-L", "picture", "-f", os.devnull, *args]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def wait_for(text):
    deadline = time.monotonic() + 60
    while text not in tmux("capture-pane", "-p"):
        if time.monotonic() > deadline:
            sys.exit(f"{text!r} never showed:\n{tmux('capture-pane', '-p')}")
        time.sleep(0.1)


def capture(home):
    project, shim = home / "f1.nvim", home / "bin/claude"
    subprocess.run(["git", "clone", "--quiet", PLUGIN, project], check=True)
    shim.parent.mkdir()
    shim.write_text(f'#!/bin/sh\nexec {sys.executable} {AGENTS}/agent_env.py claude {home} {PORT} "$@"\n')
    shim.chmod(0o755)
    os.environ.update(HOME=str(home), PATH=f"{shim.parent}:{os.environ['PATH']}")
    os.chdir(project)
    subprocess.Popen([sys.executable, AGENTS / "mock_model.py", PORT, home / "model.log"])

    settings = f"set rtp^={PLUGIN} termguicolors laststatus=0 noruler noshowmode"
    tmux("new-session", "-d", "-x", str(COLUMNS), "-y", str(LINES), "nvim", "--clean", "--cmd", settings)
    wait_for("NVIM")
    tmux("send-keys", ":F1 map", "Enter")
    wait_for("tokens")
    tmux("send-keys", ":only | F1 claude -- --permission-mode manual", "Enter")
    wait_for("ready in")
    time.sleep(1)
    return tmux("capture-pane", "-p", "-e", "-N")


if __name__ == "__main__":
    output = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        screen = capture(Path(home))
    console = Console(record=True, width=COLUMNS, force_terminal=True, color_system="truecolor")
    console.print(Text.from_ansi(screen.rstrip("\n")), no_wrap=True, crop=True)
    console.save_svg(str(output), title="nvim")
