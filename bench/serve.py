#!/usr/bin/env python3
"""Measure `run --serve`: answers while the feed runs, what clients cost it, and explain.

After --size documents are loaded, further ones come as fast as they are taken, in turns without
and with clients. Each client pauses and then asks one kind of question, by turns.
"""

import argparse
import asyncio
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from time import perf_counter
from urllib.parse import urlencode, urlsplit

from common import Json, markdown_table, percentile, read_jsonl

CLIENTS = 50
OUTLETS = 40
PAIRS = 1000
EXPLAINED_DOCUMENTS = 2000
# Without clients and with them, in an order that cancels the growth of the state.
TURNS = (False, True, True, False)
JOINING = {"same_chain", "same_name", "linked", "ruled_same"}

Question = tuple[str, str, dict[str, str]]
"""Its kind, path and parameters."""


class Server:
    def __init__(self, binary: Path, folder: Path) -> None:
        self.events = folder / "events.jsonl"
        with self.events.open("wb") as events:
            self.process = subprocess.Popen(
                [binary, "run", "--state", folder / "state", "--serve", "127.0.0.1:0"],
                stdin=subprocess.PIPE,
                stdout=events,
                stderr=subprocess.PIPE,
            )
        assert self.process.stderr
        self.port = urlsplit(self.process.stderr.readline().split()[-1]).port
        self.lines = 0

    async def get(self, path: str, **values: str) -> Json:
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        head_line = f"GET {path}?{urlencode(values)} HTTP/1.0"
        writer.write(f"{head_line}\r\nHost: localhost\r\n\r\n".encode())
        head, _, body = (await reader.read()).partition(b"\r\n\r\n")
        writer.close()
        # An entity may be merged between a search and its reading.
        if head.split()[1] not in (b"200", b"307", b"404"):
            raise RuntimeError(f"{path}: {body!r}")
        return dict(json.loads(body or "{}"))

    async def feed(self, lines: Iterator[bytes], count: int) -> float:
        """Seconds until that many more lines are resolved, stored and searchable."""
        assert self.process.stdin
        start = perf_counter()
        await asyncio.to_thread(self.process.stdin.writelines, islice(lines, count))
        await asyncio.to_thread(self.process.stdin.flush)
        self.lines += count
        while (await self.get("/status"))["lines"] < self.lines:
            await asyncio.sleep(0.02)
        await self.get("/entities")
        return perf_counter() - start


async def check_explanations(server: Server) -> tuple[int, Counter[str]]:
    """Half the pairs are drawn within an entity, since random ones are nearly all apart."""
    assigned = (event for event in read_jsonl(server.events) if "confidence" in event)
    table = {(event["doc"], event["chain"]): event["entity"] for event in assigned}
    chains, chance = list(table), random.Random(1)
    members: dict[str, list[tuple[str, str]]] = {}
    for chain, entity in table.items():
        members.setdefault(entity, []).append(chain)
    shared = [chain for chain in chains if len(members[table[chain]]) > 1]
    agreed, causes = 0, Counter[str]()
    for number in range(PAIRS):
        pool = members[table[chance.choice(shared)]] if number % 2 else chains
        one, other = chance.sample(pool, 2)
        answer = await server.get(
            "/explain", doc1=one[0], chain1=one[1], doc2=other[0], chain2=other[1]
        )
        together = table[one] == table[other]
        agreed += answer["together"] == (answer["cause"] in JOINING) == together
        causes[answer["cause"]] += 1
    return agreed, causes


async def client(
    server: Server, asked: Iterator[Question], pause: float, seconds: dict[str, list[float]]
) -> None:
    for kind, path, values in asked:
        await asyncio.sleep(random.uniform(0, 2 * pause))
        start = perf_counter()
        await server.get(path, **values)
        seconds[kind].append(perf_counter() - start)


async def questions(server: Server, feed: Path) -> list[Question]:
    """As the page asks them. The entities are those that searches find."""
    top = (await server.get("/entities"))["entities"][0]
    largest, days = f"/entities/{top['entity']}", [top["first_date"][:10], top["last_date"][:10]]
    asked: list[Question] = []
    for name in random.sample(queries(feed), 200):
        outlet = {"source": f"Outlet {random.randrange(OUTLETS)}"}
        period = {"since": days[0], "until": random.choice(days)}
        narrowed = random.choice([period, outlet, {"new_since": days[1]}, period | outlet])
        asked += [
            ("Search", "/entities", {"q": name}),
            ("Filtered list", "/entities", narrowed),
            ("The largest entity", largest, {"fold": "true", **random.choice([{}, period])}),
        ]
        for best in (await server.get("/entities", q=name, limit="1"))["entities"]:
            asked.append(("An entity", f"/entities/{best['entity']}", {"fold": "true"}))
    return asked


def with_outlets(lines: Iterator[bytes]) -> Iterator[bytes]:
    for number, line in enumerate(lines):
        yield b'{"source":"Outlet %d",%b' % (number % OUTLETS, line[1:])


def queries(feed: Path) -> list[str]:
    """Whole names, last words and beginnings, as often as the feed mentions them."""
    names = [
        line["text"][chain["mentions"][0]["start"] : chain["mentions"][0]["end"]]
        for line in islice(read_jsonl(feed), 2000)
        for chain in line["chains"]
    ]
    return names + [name.split()[-1] for name in names] + [name[:4] for name in names]


async def measure(server: Server, feed: Path, args: argparse.Namespace) -> str:
    with feed.open("rb") as file:
        lines = with_outlets(file)
        explained = min(EXPLAINED_DOCUMENTS, args.size)
        await server.feed(lines, explained)
        agreed, causes = await check_explanations(server)
        await server.feed(lines, args.size - explained)
        asked, taken = cycle(await questions(server, feed)), [0.0, 0.0]
        answers = defaultdict[str, list[float]](list)
        for is_busy in TURNS:
            clients = [
                asyncio.create_task(client(server, asked, args.pause, answers))
                for _ in range(CLIENTS * is_busy)
            ]
            taken[is_busy] += await server.feed(lines, args.turn)
            for task in clients:
                if not task.cancel():
                    task.result()
    alone, busy = (2 * args.turn / seconds for seconds in taken)
    rows = {
        "Documents loaded": f"{args.size:,}",
        "Questions": f"{sum(map(len, answers.values())) / taken[True]:.0f} a second",
        **{
            kind: f"median {1000 * percentile(seconds, 50):.0f} ms, "
            f"99th percentile {1000 * percentile(seconds, 99):.0f} ms"
            for kind, seconds in answers.items()
        },
        "Intake alone": f"{alone:,.0f} documents a second",
        f"Intake with {CLIENTS} clients": f"{busy:,.0f} ({busy / alone - 1:+.0%})",
        "Explanations that agree": f"{agreed:,} of {PAIRS:,}",
        "Their causes": ", ".join(f"{name} {n}" for name, n in causes.most_common()),
    }
    return markdown_table(["Measure", "Value"], rows.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder, as for generate.py")
    parser.add_argument("binary", type=Path)
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--turn", type=int, default=10_000, help="documents in a turn")
    parser.add_argument("--pause", type=float, default=1, help="a client's, in seconds")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, size = Path(name), args.size + len(TURNS) * args.turn
        generate = Path(__file__).with_name("generate.py")
        command = [sys.executable, generate, args.data, folder, f"--size={size}"]
        subprocess.run(list(map(str, command)), check=True)
        server = Server(args.binary.resolve(), folder)
        try:
            print(asyncio.run(measure(server, folder / "docs.jsonl", args)))
        finally:
            server.process.terminate()
            server.process.communicate()


if __name__ == "__main__":
    main()
