#!/usr/bin/env python3
"""Try each action on the largest entities of a raw feed, and undo it.

Prints how many chains each kind moved beyond what it was asked to, how many undos did not restore
the table with its ids, and how long an action takes.
"""

import argparse
import json
import subprocess
import tempfile
from collections import defaultdict
from http.client import HTTPConnection
from pathlib import Path
from time import perf_counter, sleep
from typing import IO
from urllib.parse import urlsplit

from common import Json, markdown_table, percentile

Chain = tuple[str, str]


class Table:
    """A server, and the table as its events give it."""

    def __init__(self, port: int | None, events: IO[bytes]) -> None:
        self.connection = HTTPConnection("127.0.0.1", port)
        self.events = events
        self.entities: dict[Chain, str] = {}

    def ask(self, path: str, body: Json | None = None) -> Json:
        self.connection.request("POST" if body else "GET", path, json.dumps(body) if body else None)
        reply = self.connection.getresponse()
        answer = dict(json.load(reply))
        if reply.status != 200:
            raise RuntimeError(f"{body}: {answer}")
        return answer

    def catch_up(self) -> dict[Chain, str]:
        """Gives the earlier entity of each chain that has changed."""
        before = {}
        for event in map(json.loads, self.events.readlines()):
            if event["event"] == "assign":
                chain = event["doc"], event["chain"]
                before[chain] = self.entities.get(chain, "")
                self.entities[chain] = event["entity"]
        return {chain: old for chain, old in before.items() if old != self.entities[chain]}


def actions(table: Table, count: int) -> list[tuple[Json, set[str]]]:
    """Each with the entities whose chains it may move."""
    largest = table.ask(f"/entities?limit={count}")["entities"]
    some = {entity: chain for chain, entity in table.entities.items()}
    found: list[tuple[Json, set[str]]] = []
    for own, other in zip(largest, largest[1:] + largest[:1], strict=True):
        entity, to = own["entity"], other["entity"]
        chains = [{"doc": some[entity][0], "chain": some[entity][1]}]
        found += [
            ({"action": "watch", "entity": entity}, set()),
            ({"action": "watch", "name": own["name"]}, set()),
            ({"action": "rename", "entity": entity, "name": other["name"]}, set()),
            ({"action": "join", "entities": [entity, to]}, {entity, to}),
            ({"action": "part", "entity": entity, "chains": chains}, {entity}),
            ({"action": "move", "entity": entity, "chains": chains, "to": to}, {entity}),
        ]
    return found


def measure(table: Table, count: int) -> str:
    while (status := table.ask("/status"))["busy"] or not status["chains"]:
        sleep(1)
    table.catch_up()
    trials = defaultdict(list)
    for action, named in actions(table, count):
        start = perf_counter()
        answer = table.ask("/corrections", action)
        seconds, before = perf_counter() - start, table.catch_up()
        table.ask("/corrections", {"action": "undo", "correction": answer["correction"]})
        is_restored = table.catch_up().keys() == before.keys() and all(
            table.entities[chain] == entity for chain, entity in before.items()
        )
        strays = sum(entity not in named for entity in before.values())
        kind = "watch a name" if action.keys() == {"action", "name"} else action["action"]
        trials[kind].append((len(before), strays, not is_restored, seconds))
    rows = []
    for kind, tried in trials.items():
        moved, others, failed, times = zip(*tried, strict=True)
        counts = [str(sum(column)) for column in (moved, others, failed)]
        rows.append([kind, *counts, f"{1000 * percentile(times, 50):.1f}"])
    header = ["Action", "Chains moved", "Of other entities", "Undos that failed", "Median ms"]
    return markdown_table(header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("feed", type=Path)
    parser.add_argument("--entities", type=int, default=200)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        events = Path(folder, "events.jsonl")
        command = [
            given.binary,
            "run",
            "--state",
            Path(folder, "state"),
            "--serve",
            "0",
            given.feed,
        ]
        with events.open("wb") as out, events.open("rb") as printed:
            process = subprocess.Popen(command, stdout=out, stderr=subprocess.PIPE)
            try:
                assert process.stderr
                port = urlsplit(process.stderr.readline().split()[-1]).port
                print(measure(Table(port, printed), given.entities))
            finally:
                process.kill()
                process.wait()


if __name__ == "__main__":
    main()
