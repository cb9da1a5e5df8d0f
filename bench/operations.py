#!/usr/bin/env python3
"""Measure what long runs rely on, and print the figures of docs/operations.md.

Parts:
  kills      kill -9 at random moments; resend what was not acknowledged; compare the tables
  state      throughput with --state against without, and a restart against reading again
  retention  memory and disk after ten windows against after two
  hosts      three processes on loopback against one
  spread     bytes that two processes exchange, and how evenly 32 workers share the work
"""

import json
import random
import shutil
import socket
import subprocess
import sys
import threading
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from accuracy import Bench, Table, partition, read_table, run_parts
from common import Command, LiveRun, output_of, read_jsonl, time_process, write_jsonl
from generate import SECONDS_APART

KILLS = 100
WINDOW_DOCUMENTS = 10_000


class Consumer:
    """Applies whole epochs only, as a program with a database of its own would."""

    def __init__(self) -> None:
        self.table: Table = {}
        self.epoch = 0

    def read(self, lines: Iterable[bytes]) -> int:
        """Gives the count of input lines that were acknowledged."""
        pending, acknowledged = [], 0
        for event in (json.loads(line) for line in lines if line.endswith(b"\n")):
            if event["event"] != "epoch":
                pending.append(event)
                continue
            for change in pending:
                if change["event"] == "snapshot":
                    self.table.clear()
                elif change["event"] == "assign":
                    self.table[change["doc"], change["chain"]] = change["entity"]
                elif change["event"] == "retract":
                    del self.table[change["doc"], change["chain"]]
            pending, self.epoch, acknowledged = [], event["epoch"], event["lines"]
        return acknowledged


def kills(bench: Bench) -> str:
    chance = random.Random(1)
    lines = bench.docs("slavicner").read_bytes().splitlines(keepends=True)[:1500]
    deletes = [json.dumps({"id": json.loads(line)["id"], "delete": True}) for line in lines[::3]]
    lines += [f"{line}\n".encode() for line in deletes] + lines[::6]
    whole, rest, final = (bench.work / name for name in ("all.jsonl", "rest.jsonl", "final.tsv"))
    whole.write_bytes(b"".join(lines))
    run = [bench.binary, "run", "--state", bench.work / "killed", "--epoch-docs", 5]
    consumer, done, killed = Consumer(), 0, 0
    while killed < KILLS:
        # Each try may take its share of the lines, so that all the kills fall within the feed.
        share = lines[done : done + 2 * (len(lines) - done) // (KILLS - killed + 1)]
        options = ["--since", consumer.epoch, "--workers", chance.randint(1, 3), rest, "/dev/stdin"]
        rest.write_bytes(b"".join(share))
        arguments = list(map(str, [*run, *options]))
        with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            threading.Timer(chance.uniform(0, 0.2 + done / 4000), process.kill).start()
            done += consumer.read(process.stdout or [])
            if process.wait() != -9:
                raise RuntimeError(f"coreflow gave {process.returncode}")
        killed += 1
    rest.write_bytes(b"".join(lines[done:]))
    output = output_of([*run, "--since", consumer.epoch, "--clusters", final, rest])
    consumer.read(output.splitlines(keepends=True))
    unbroken = partition(read_table(final)) == partition(read_table(bench.resolve(whole)))
    return (
        f"{killed} kills over {done} of {len(lines)} lines: an unbroken run's partition: {unbroken}; "
        f"the consumer holds the final table: {consumer.table == read_table(final)}"
    )


def state(bench: Bench) -> str:
    folder, raw = bench.work / "state", bench.work / "raw.jsonl"
    documents = read_jsonl(bench.docs("slavicner"))
    write_jsonl(raw, ({key: each[key] for key in ("id", "lang", "text")} for each in documents))

    def fastest(command: Command, fresh: bool = False) -> float:
        times = []
        for _ in range(5):
            if fresh:
                shutil.rmtree(folder, ignore_errors=True)
            times.append(time_process(command).seconds)
        return min(times)

    report = []
    for label, feed in [("with chains", bench.docs("slavicner")), ("raw", raw)]:
        plain = fastest([bench.binary, "run", feed])
        stored = fastest([bench.binary, "run", feed, "--state", folder], fresh=True)
        restart = fastest([bench.binary, "run", "/dev/null", "--state", folder])
        report.append(
            f"slavicner {label}: {plain:.2f} s; with --state {plain / stored:.0%} of the "
            f"throughput; a restart takes {restart / plain:.0%} of the time"
        )
    return "\n".join(report)


def retention(bench: Bench) -> str:
    corpus, folder = bench.work / "news", bench.work / "retained"
    generate = Path(__file__).with_name("generate.py")
    output_of([sys.executable, generate, bench.data, corpus, "--size", 10 * WINDOW_DOCUMENTS])
    lines = (corpus / "docs.jsonl").read_bytes().splitlines(keepends=True)
    command = [bench.binary, "run", "--retain", f"{WINDOW_DOCUMENTS * SECONDS_APART}s"]
    sizes = []
    for count in (2 * WINDOW_DOCUMENTS, 10 * WINDOW_DOCUMENTS):
        shutil.rmtree(folder, ignore_errors=True)
        feed = bench.work / "feed.jsonl"
        feed.write_bytes(b"".join(lines[:count]))
        run = LiveRun([*command, "--state", folder, "--epoch-docs", 500], feed, count)
        sizes.append((run.peak_bytes(), sum(file.stat().st_size for file in folder.iterdir())))
        run.close()
    return "; ".join(
        f"{what}: {two / 2**20:.0f} MiB after two windows, {ten / two:.2f} times that after ten"
        for what, two, ten in zip(("peak memory", "disk"), *sizes, strict=True)
    )


def start_peers(bench: Bench, count: int) -> tuple[Path, list[subprocess.Popen[bytes]]]:
    """A hosts file on loopback, and all its processes but the first."""
    with ExitStack() as stack:
        ports = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        addresses = [f"127.0.0.1:{port.getsockname()[1]}" for port in ports]
    path = bench.work / "hosts"
    path.write_text("\n".join(addresses))
    command = [str(bench.binary), "run", "--hosts", str(path), "--process"]
    return path, [subprocess.Popen([*command, str(process)]) for process in range(1, count)]


def hosts(bench: Bench) -> str:
    path, peers = start_peers(bench, 3)
    docs = bench.docs("slavicner")
    three = partition(read_table(bench.resolve(docs, "--hosts", path, "--process", 0)))
    statuses = [peer.wait() for peer in peers]
    same = three == partition(read_table(bench.resolve(docs)))
    return f"three processes give the partition of one: {same}; the peers ended with {statuses}"


def spread(bench: Bench) -> str:
    corpus, size = bench.work / "spread", 30_000
    generate = Path(__file__).with_name("generate.py")
    output_of([sys.executable, generate, bench.data, corpus, "--size", size])
    feed, loopback = corpus / "docs.jsonl", Path("/sys/class/net/lo/statistics/tx_bytes")
    before = int(loopback.read_text())
    path, peers = start_peers(bench, 2)
    time_process([bench.binary, "run", feed, "--hosts", path, "--process", 0, "--workers", 1])
    peers[0].wait()
    sent = int(loopback.read_text()) - before

    run = LiveRun([bench.binary, "run", "--workers", 32], feed, size)
    threads = [
        ((task / "comm").read_text(), int((task / "schedstat").read_text().split()[0]))
        for task in Path(f"/proc/{run.process.pid}/task").iterdir()
    ]
    run.close()
    workers = [time for name, time in threads if name.startswith("timely")]
    others = sum(time for _, time in threads) - sum(workers)
    return (
        f"two processes exchange {sent / size:,.0f} bytes a document, of {feed.stat().st_size / size:,.0f} read; "
        f"32 workers take {sum(workers) / size / 1000:.0f} µs of CPU a document, the busiest "
        f"{32 * max(workers) / sum(workers):.2f} times the mean, and the other threads {others / size / 1000:.0f} µs"
    )


if __name__ == "__main__":
    run_parts(__doc__, kills, state, retention, hosts, spread)
