#!/usr/bin/env python3
"""List the wrong merges and splits that cost a gold corpus the most B-cubed points."""

import argparse
import csv
import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

Row = dict[str, str]
Cells = dict[str, dict[str, list[str]]]


def read_table(path: Path) -> dict[tuple[str, str], Row]:
    with path.open(encoding="utf-8", newline="") as lines:
        rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {(row["doc"], row["chain"]): row for row in rows}


def resolve(binary: Path, corpus: Path, dataflow: str) -> dict[tuple[str, str], Row]:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "clusters.tsv")
        options = ["--dataflow", dataflow, "--clusters", str(table)]
        command = [str(binary), "batch", *options, str(corpus / "docs.jsonl")]
        subprocess.run(command, check=True, capture_output=True)
        return read_table(table)


def loss(parts: dict[str, list[str]]) -> float:
    """What the chains of one group lose, in all, by its being in several parts."""
    size = sum(map(len, parts.values()))
    return sum(len(part) * (1 - len(part) / size) for part in parts.values())


def report(title: str, groups: Cells, chains: int, top: int) -> None:
    total = sum(map(loss, groups.values()))
    print(f"{title} {100 - 100 * total / chains:.1f}")
    for parts in sorted(groups.values(), key=loss, reverse=True)[:top]:
        shown = []
        for part in sorted(parts.values(), key=len, reverse=True)[:6]:
            names = ", ".join(name for name, _ in Counter(part).most_common(3))
            shown.append(f"{len(part)} {names}")
        if len(parts) > 1:
            print(f"  {100 * loss(parts) / chains:.2f}  {' | '.join(shown)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("corpus", type=Path, help="a folder with docs.jsonl and gold.tsv")
    parser.add_argument("--dataflow", default="news")
    parser.add_argument("--types", default="PER,ORG")
    parser.add_argument("--top", type=int, default=20, help="how many errors of each kind")
    args = parser.parse_args()

    gold = read_table(args.corpus / "gold.tsv")
    merges: Cells = defaultdict(lambda: defaultdict(list))
    splits: Cells = defaultdict(lambda: defaultdict(list))
    chains = 0
    for chain, row in resolve(args.binary, args.corpus, args.dataflow).items():
        if chain in gold and row["type"] in args.types.split(","):
            true, found = gold[chain]["entity"], row["entity"]
            merges[found][true].append(row["name"])
            splits[true][found].append(row["name"])
            chains += 1
    report("wrong merges, for a precision of", merges, chains, args.top)
    report("wrong splits, for a recall of", splits, chains, args.top)


if __name__ == "__main__":
    main()
