#!/usr/bin/env python3
"""Check `coreflow eval` against the reference scorer's cases and a second scorer, and time it."""

import argparse
import csv
import json
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

CASE_TOLERANCE = 2e-4
# The second scorer rounds to a tenth of a point.
PEER_TOLERANCE = 0.05 + 1e-9
METRICS = {
    "muc": "muc",
    "bcub": "b3",
    "ceafm": "ceaf_m",
    "ceafe": "ceaf_e",
    "blanc": "blanc",
}
TIMED_CHAINS = 100_000


def run_json(*command: str | Path) -> Any:
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as rows:
        return list(csv.DictReader(rows, delimiter="\t", quoting=csv.QUOTE_NONE))


def write_table(path: Path, rows: Iterable[Sequence[object]]) -> Path:
    lines = ("\t".join(map(str, row)) + "\n" for row in [("doc", "chain", "entity"), *rows])
    path.write_text("".join(lines), encoding="utf-8")
    return path


def check_cases(binary: Path, cases: Path) -> bool:
    rows = read_table(cases / "expected.tsv")
    gaps = []
    for row in rows:
        key, response = cases / row["key"], cases / row["response"]
        ours = run_json(binary, "eval", "chains", "--json", key, response)[METRICS[row["metric"]]]
        parts = {"p": "precision", "r": "recall", "f1": "f1"}
        gaps.append(max(abs(ours[part] / 100 - float(row[name])) for part, name in parts.items()))
        if gaps[-1] > CASE_TOLERANCE:
            print(f"{row['case']} {row['metric']}: ours {ours}, expected {row}")
    passed = sum(gap <= CASE_TOLERANCE for gap in gaps)
    print(f"scorer cases: {passed} of {len(rows)} agree; the widest gap is {max(gaps):.1e}")
    return passed == len(rows)


def spoiled_key(corpus: Path) -> list[tuple[str, str, str]]:
    """The key with some chains moved, some set apart and some lost."""
    chance = random.Random(0)
    rows = read_table(corpus / "gold.tsv")
    spoiled = []
    for number, row in enumerate(rows):
        choices = [row["entity"], chance.choice(rows)["entity"], f"alone {number}", ""]
        [entity] = chance.choices(choices, weights=[14, 3, 2, 1])
        if entity:
            spoiled.append((row["doc"], row["chain"], entity))
    return spoiled


def check_peer(binary: Path, peer: Path, corpus: Path, scratch: Path) -> bool:
    found = write_table(scratch / "found.tsv", spoiled_key(corpus))
    options: list[str | Path] = ["--json", "--docs", corpus / "docs.jsonl"]
    ours = run_json(binary, "eval", "entities", *options, corpus / "gold.tsv", found)
    theirs = run_json(sys.executable, peer, corpus, found)
    metrics = ("b3", "b3_target")
    gap = max(
        abs(ours[name][part] - value) for name in metrics for part, value in theirs[name].items()
    )
    shown = ", ".join(f"{name} {ours[name]['f1']:.2f} and {theirs[name]['f1']}" for name in metrics)
    print(f"{corpus.name}: {shown}: {'equal' if gap <= PEER_TOLERANCE else 'DIFFERENT'}")
    return bool(gap <= PEER_TOLERANCE)


def time_tangles(binary: Path, scratch: Path) -> None:
    """Clusterings whose overlaps form one giant component, the hard case for CEAF."""
    chance = random.Random(0)
    shuffled = chance.sample(range(TIMED_CHAINS), TIMED_CHAINS)
    shapes: dict[str, Callable[[int], tuple[int, int]]] = {
        "one path": lambda chain: (chain // 2, (chain + 1) // 2),
        "random, 1,000 entities": lambda _: (
            chance.randrange(1_000),
            chance.randrange(1_000),
        ),
        "random, 10,000 entities": lambda _: (
            chance.randrange(10_000),
            chance.randrange(10_000),
        ),
        "random, 30,000 entities": lambda _: (
            chance.randrange(30_000),
            chance.randrange(30_000),
        ),
        "random, entities of 4": lambda chain: (chain // 4, shuffled[chain] // 4),
    }
    for name, shape in shapes.items():
        labels = [shape(chain) for chain in range(TIMED_CHAINS)]
        gold, found = (
            write_table(
                scratch / f"{side}.tsv",
                ((doc, "c", pair[side]) for doc, pair in enumerate(labels)),
            )
            for side in (0, 1)
        )
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        run_json(binary, "eval", "entities", "--json", gold, found)
        seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
        print(f"{TIMED_CHAINS:,} chains, {name}: {seconds:.2f} s of CPU")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds scorer-cases/ and gold/")
    parser.add_argument("--binary", type=Path, default=Path("target/release/coreflow"))
    parser.add_argument("--peer", type=Path, help="a second scorer, run as PEER CORPUS FOUND.tsv")
    args = parser.parse_args()
    binary = args.binary.resolve()
    results = [check_cases(binary, args.data / "scorer-cases")]
    with tempfile.TemporaryDirectory() as scratch:
        for key in sorted(args.data.glob("gold/*/gold.tsv")) if args.peer else []:
            results.append(check_peer(binary, args.peer, key.parent, Path(scratch)))
        time_tangles(binary, Path(scratch))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
