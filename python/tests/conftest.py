import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[2] / "fixtures"


@pytest.fixture(autouse=True)
def ctrl_c_interrupts():
    """A shell starts a background job with SIGINT ignored, and its children inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def fixtures():
    return FIXTURES


@pytest.fixture
def articles():
    lines = (FIXTURES / "news.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


@pytest.fixture
def marked():
    """Makes a document that has one person's name, already marked."""

    def document(id, name, **fields):
        chain = {"id": "c1", "type": "PER", "mentions": [{"start": 0, "end": len(name)}]}
        return {"id": id, "text": f"{name} spoke.", "chains": [chain], **fields}

    return document


@pytest.fixture
def command():
    def run(*args, input="", status=0):
        ran = subprocess.run(
            [sys.executable, "-m", "coreflow", *map(str, args)],
            input=input,
            capture_output=True,
            check=False,
            encoding="utf-8",
        )
        assert ran.returncode == status, ran.stderr
        return ran.stdout

    return run
