#!/usr/bin/env python3
"""Measure what oversized and mistaken input costs, in 2 GiB of address space.

Each case runs at a tenth of its size and at its full size, against a server on loopback.
"""

import argparse
import gzip
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

from common import json_line, markdown_table

WITHIN_2_GIB = ["sh", "-c", 'ulimit -v 2097152; exec "$0" "$@"']
PADDED_LINE = json_line({"id": "a", "delete": True, "padding": " " * 1_000_000})
CSV_ROW = b"12345,Anton Brezhnik,2026-03-01,the harbour,some more text here\n"

# The bodies that are posted at once, for a size from 1 to 10.
CASES: dict[str, Callable[[int], list[bytes]]] = {
    "A gzip body that holds 1 GB": lambda size: [gzip.compress(PADDED_LINE * 10) * 10 * size],
    "Sixty bodies of 30 MB at once": lambda size: [PADDED_LINE * 30] * 6 * size,
    "32 MB of CSV without a header": lambda size: [CSV_ROW * 50_000 * size],
    "500,000 lines of broken JSON": lambda size: [b'{"id":}\n' * 50_000 * size],
    "A line of 16 MB of punctuation": lambda size: [
        json_line({"id": "a", "lang": "en", "text": "Anton Brezhnik spoke" + ".," * 800_000 * size})
    ],
}


def post(address: str, body: bytes) -> tuple[str, int]:
    """The reply's status and length."""
    try:
        connection = HTTPConnection(address)
        connection.request("POST", "/documents", body)
        reply = connection.getresponse()
        return str(reply.status), len(reply.read())
    except OSError:
        return "none", 0


def measure(binary: Path, bodies: list[bytes]) -> tuple[float, list[str]]:
    """The server's CPU seconds, and its peak memory, statuses and longest reply."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        run = [str(binary), "run", "/dev/null", "--serve", "0", "--state", f"{folder}/state"]
        with log.open("wb") as errors:
            server = subprocess.Popen(WITHIN_2_GIB + run, stdout=subprocess.DEVNULL, stderr=errors)
        while not log.read_text().endswith("\n"):
            time.sleep(0.05)
        address = log.read_text().split("http://")[1].strip()
        with ThreadPoolExecutor(len(bodies)) as pool:
            replies = list(pool.map(lambda body: post(address, body), bodies))
        os.kill(server.pid, 9)
        usage = os.wait4(server.pid, 0)[2]
    statuses = ", ".join(sorted({status for status, _ in replies}))
    longest = max(length for _, length in replies)
    cells = [f"{usage.ru_maxrss >> 10} MiB", statuses, f"{longest:,} B"]
    return usage.ru_utime + usage.ru_stime, cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    binary = parser.parse_args().binary.resolve()
    rows = []
    for name, bodies in CASES.items():
        (tenth, _), (whole, cells) = (measure(binary, bodies(size)) for size in (1, 10))
        rows.append([name, *cells, f"{whole / tenth:.1f}"])
    header = ["Case", "Peak memory", "Status", "Reply", "CPU against a tenth of it"]
    print(markdown_table(header, rows))


if __name__ == "__main__":
    main()
