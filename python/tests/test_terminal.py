"""The installed command at a terminal."""

import json
import os
import pty
import subprocess
import sys
from pathlib import Path

COMMAND = Path(sys.executable).with_name("coreflow")
NAMES = ["Orla Brandvold", "Nils Aakerud", "Marta Veldanova"]


def test_a_terminal_gets_a_short_summary(tmp_path):
    news = tmp_path / "news.jsonl"
    lines = [{"id": name, "text": f"Energy Minister {name} said so."} for name in NAMES]
    news.write_text("\n".join(map(json.dumps, lines)))
    screen, terminal = pty.openpty()
    subprocess.run([COMMAND, "run", news, "--limit", "2"], stdout=terminal, check=True)
    shown = os.read(screen, 4096).decode().splitlines()
    assert [line.endswith("Energy minister") for line in shown] == [False, True, True, False]
    assert shown[-1].startswith("and 1 more")


def test_a_bare_run_says_that_it_waits():
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"\x04")
    ran = subprocess.run(
        [COMMAND, "run"], stdin=terminal, capture_output=True, text=True, check=True, timeout=60
    )
    assert "stdin" in ran.stderr
