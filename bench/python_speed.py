"""Compares the Python module with the command of the same wheel, on one feed.

    python bench/python_speed.py FEED.jsonl

Prints the best of several runs of each, in wall and CPU seconds, and the module's share of the
command's speed. Each run is a fresh process, so all of them load the models. Reading the feed into
Python objects is not counted.
"""

import json
import os
import subprocess
import sys
import time
from importlib import import_module

RUNS = 3
WAYS = ["command", "resolve", "stream", "push"]


def measure(way: str, feed: str) -> None:
    coreflow = import_module("coreflow")
    with open(feed, "rb") as lines:
        articles = [] if way == "command" else [json.loads(line) for line in lines]
    wall, cpu = time.perf_counter(), time.process_time()
    if way == "command":
        coreflow._native.main(["coreflow", "run", feed])
    elif way == "resolve":
        coreflow.resolve(articles)
    elif way == "stream":
        for _ in coreflow.Engine().stream(articles):
            pass
    else:
        engine = coreflow.Engine()
        for article in articles:
            engine.push(article)
        engine.events()
    print(time.perf_counter() - wall, time.process_time() - cpu, file=sys.stderr, flush=True)
    os._exit(0)


def run(way: str, feed: str) -> list[float]:
    command = [sys.executable, __file__, feed, way]
    ran = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return [float(seconds) for seconds in ran.stderr.splitlines()[-1].split()]


def compare(feed: str) -> None:
    rounds = [{way: run(way, feed) for way in WAYS} for _ in range(RUNS)]
    best = {way: [min(times[way][clock] for times in rounds) for clock in (0, 1)] for way in WAYS}
    for way, (wall, cpu) in best.items():
        shares = best["command"][0] / wall, best["command"][1] / cpu
        print(f"{way:8} {wall:6.2f} s wall ({shares[0]:.0%})  {cpu:6.2f} s CPU ({shares[1]:.0%})")


if __name__ == "__main__":
    if len(sys.argv) == 2:
        compare(sys.argv[1])
    elif len(sys.argv) == 3:
        measure(sys.argv[2], sys.argv[1])
    else:
        sys.exit(__doc__)
