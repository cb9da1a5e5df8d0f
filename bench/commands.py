#!/usr/bin/env python3
"""Time each command on a feed, and each way of sending its articles, for one or more binaries.

    bench/commands.py FEED.jsonl BINARY [BINARY ...] [--corpus ACE_DIR]

The first table gives wall seconds. The second gives the speed of CSV, RSS and HTTP as a share of the
same articles in a file of JSON Lines. Tables and RSS carry no chains, so both sides are tagged there.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from collections.abc import Callable
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path
from time import perf_counter
from urllib.parse import urlsplit
from xml.sax.saxutils import escape

from common import Command, markdown_table, output_of, read_jsonl, time_process, write_jsonl

RAW_ARTICLES = 5000
POSTED_BYTES = 4_000_000


def fastest(run: Callable[[], float]) -> float:
    """Of five runs, or of one if that is slow."""
    first = run()
    return first if first > 5 else min(first, *(run() for _ in range(4)))


def seconds(command: Command) -> float:
    return fastest(lambda: time_process(command).seconds)


def cell(command: Command) -> str:
    """An earlier release may lack a command."""
    try:
        return f"{seconds(command):.2f}"
    except RuntimeError:
        return "fails"


def write_raw(feed: Path, work: Path) -> None:
    articles = [(each["id"], each["text"]) for each in islice(read_jsonl(feed), RAW_ARTICLES)]
    write_jsonl(work / "raw.jsonl", ({"id": key, "text": text} for key, text in articles))
    with (work / "raw.csv").open("w", newline="") as table:
        csv.writer(table).writerows([("id", "text"), *articles])
    item = "<item><guid>{}</guid><description>{}</description></item>\n"
    items = "".join(item.format(*map(escape, article)) for article in articles)
    (work / "raw.rss").write_text(f'<rss version="2.0"><channel>\n{items}</channel></rss>')


def posted(binary: Path, feed: Path) -> float:
    """From starting a server until it has resolved the feed, sent in bodies of some megabytes."""
    start = perf_counter()
    command = [str(binary), "run", "--serve", "127.0.0.1:0"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=subprocess.PIPE) as server:
        assert server.stderr
        port = urlsplit(server.stderr.readline().split()[-1]).port
        connection, sent = HTTPConnection("127.0.0.1", port), 0
        with feed.open("rb") as file:
            while lines := file.readlines(POSTED_BYTES):
                connection.request("POST", "/documents", b"".join(lines))
                connection.getresponse().read()
                sent += len(lines)
        while True:
            connection.request("GET", "/status")
            if json.load(connection.getresponse())["lines"] >= sent:
                break
        taken = perf_counter() - start
        server.kill()
    return taken


def commands(binary: Path, feed: Path, work: Path, corpus: Path | None) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        state = ["--state", folder]
        time_process([binary, "run", feed, *state])
        listed = json.loads(output_of([binary, "search", "--json", *state]))["entities"]
        one, other = listed[:2]
        timed: dict[str, Command] = {
            "search NAME": ["search", one["name"], *state],
            "show ID": ["show", one["entity"], *state],
            "explain ID ID": ["explain", one["entity"], other["entity"], *state],
            "alerts": ["alerts", *state],
            "export": ["export", *state],
            "export --format mentions": ["export", "--format", "mentions", *state],
            "annotate": ["annotate", work / "raw.jsonl"],
            "batch": ["batch", feed],
            **({"replay": ["replay", corpus]} if corpus else {}),
        }
        return {name: cell([binary, *command]) for name, command in timed.items()}


def ways_in(binary: Path, feed: Path, work: Path) -> dict[str, str]:
    raw = work / "raw.jsonl"
    tagged, marked = seconds([binary, "run", raw]), seconds([binary, "run", feed])
    shares = {
        "CSV": tagged / seconds([binary, "run", work / "raw.csv"]),
        "RSS": tagged / seconds([binary, "run", work / "raw.rss"]),
        "HTTP, raw text": tagged / fastest(lambda: posted(binary, raw)),
        "HTTP, the feed as it is": marked / fastest(lambda: posted(binary, feed)),
    }
    return {name: f"{share:.0%}" for name, share in shares.items()}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("feed", type=Path)
    parser.add_argument("binaries", nargs="+", type=Path)
    parser.add_argument("--corpus", type=Path, help="a folder in ACE's layout, for replay")
    args = parser.parse_args()
    binaries = [binary.resolve() for binary in args.binaries]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        write_raw(args.feed, work)
        for columns in (
            [commands(binary, args.feed, work, args.corpus) for binary in binaries],
            [ways_in(binary, args.feed, work) for binary in binaries],
        ):
            rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
            print(markdown_table(["", *map(str, args.binaries)], rows), end="\n\n")


if __name__ == "__main__":
    main()
