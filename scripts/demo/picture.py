"""Takes the README's picture: the real Claude Code, primed on this repository by the scripted model.

Usage: picture.py OUTPUT.svg      (inside tests/agents/sandbox.sh; needs nvim, tmux and rich)
"""

import io
import os
import re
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
    claude = f"{sys.executable} {AGENTS}/agent_env.py claude {home} {PORT} --permission-mode manual"
    shim.write_text(f'#!/bin/sh\nexec {claude} "$@"\n')
    shim.chmod(0o755)
    os.environ.update(HOME=str(home), PATH=f"{shim.parent}:{os.environ['PATH']}")
    os.chdir(project)
    subprocess.Popen([sys.executable, AGENTS / "mock_model.py", PORT, home / "model.log"])

    settings = f"set rtp^={PLUGIN} termguicolors laststatus=0 noruler noshowmode"
    tmux("new-session", "-d", "-x", str(COLUMNS), "-y", str(LINES), "nvim", "--clean", "--cmd", settings)
    wait_for("NVIM")
    tmux("send-keys", ":F1 map", "Enter")
    wait_for("tokens")
    tmux("send-keys", ":only", "Enter", ":F1 claude", "Enter")
    wait_for("ready in")
    time.sleep(1)
    return tmux("capture-pane", "-p", "-e", "-N")


if __name__ == "__main__":
    output = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        screen = capture(Path(home))
    console = Console(record=True, width=COLUMNS, file=io.StringIO(), color_system="truecolor")
    console.print(Text.from_ansi(screen.rstrip("\n")), no_wrap=True, crop=True)
    svg = console.export_svg(title="nvim").replace("<svg ", '<svg xml:space="preserve" ', 1)
    # Without its web fonts, so that looking at it fetches nothing.
    output.write_text(re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.DOTALL))
