"""Takes the README's pictures: the real Claude Code on this repository, with the scripted model behind it.

Usage: picture.py FOLDER      (inside tests/agents/sandbox.sh; needs nvim, tmux and rich)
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
COLUMNS, LINES, PORT = 140, 36, "8100"


def tmux(*args):
    command = ["tmux", "-u", "-L", "picture", "-f", os.devnull, *args]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def wait_for(text):
    deadline = time.monotonic() + 60
    while text not in tmux("capture-pane", "-p"):
        if time.monotonic() > deadline:
            sys.exit(f"{text!r} never showed:\n{tmux('capture-pane', '-p')}")
        time.sleep(0.1)


def say(text):
    tmux("send-keys", "-l", text)
    wait_for(text[:20])
    tmux("send-keys", "Enter")


def command(text):
    tmux("send-keys", "C-\\", "C-n", f":{text}", "Enter")


def screen_with(text):
    wait_for(text)
    tmux("send-keys", "C-l")
    time.sleep(1)
    return tmux("capture-pane", "-p", "-e", "-N")


def capture(home):
    """Yields each picture's name and its screen."""
    project, shim = home / "f1.nvim", home / "bin/claude"
    subprocess.run(
        ["git", "-c", "advice.detachedHead=false", "clone", "--quiet", PLUGIN, project], check=True
    )
    shim.parent.mkdir()
    claude = f"{sys.executable} {AGENTS}/agent_env.py claude {home} {PORT} --permission-mode acceptEdits"
    shim.write_text(f'#!/bin/sh\nexec {claude} "$@"\n')
    shim.chmod(0o755)
    os.environ.update(HOME=str(home), PATH=f"{shim.parent}:{os.environ['PATH']}")
    os.chdir(project)
    subprocess.Popen([sys.executable, AGENTS / "mock_model.py", PORT, home / "model.log"])

    settings = f"set rtp^={PLUGIN} termguicolors laststatus=0 noruler noshowmode"
    tmux("new-session", "-d", "-x", str(COLUMNS), "-y", str(LINES), "nvim", "--clean", "--cmd", settings)
    wait_for("NVIM")
    command("F1 claude mode=direct")
    wait_for("ready in")
    time.sleep(2)
    say("why does place_at miss a path that has spaces?")
    wait_for("Mock answer")
    command("F1 find")
    wait_for("The last brief")
    command("wincmd j | close")
    yield "brief", screen_with("The last brief")

    command("F1 claude")
    say("EDIT: lua/f1/link/programs/hook.lua 500 800")
    wait_for("1 file, +1")
    command("wincmd t | edit README.md | 1s/$/ (a fork)/ | write")
    command("F1 review")
    wait_for("[you]")
    command("set showtabline=0 diffopt+=context:30 | copen 4 | clast")
    yield "review", screen_with("PATIENCE_MS = 800")


def save(screen, output):
    console = Console(record=True, width=COLUMNS, file=io.StringIO(), color_system="truecolor")
    console.print(Text.from_ansi(screen.rstrip("\n")), no_wrap=True, crop=True)
    svg = console.export_svg(title="nvim").replace("<svg ", '<svg xml:space="preserve" ', 1)
    # Without its web fonts, so that looking at it fetches nothing.
    output.write_text(re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.DOTALL))


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        for name, screen in capture(Path(home)):
            save(screen, folder / f"{name}.svg")
