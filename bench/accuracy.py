#!/usr/bin/env python3
"""Score the default dataflow on every gold corpus, and print the tables of docs/evaluation.md.

Parts:
  peers       coreflow beside Splink, by the independent scorer in tools/
  parts       what each part of the dataflow adds
  confidence  how well `confidence` ranks wrongly placed chains low
  order       whether slavicner's partition is the same in any order and at any epoch size
"""

import argparse
import csv
import json
import random
import sys
import tempfile
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from common import Json, markdown_table, output_of

CORPORA = ["slavicner", "ntrex-ar-en", "bible-ar-en", "xc-translate-persons", "hipe"]
WITHOUT = {
    "all parts": "",
    "without context": "[context]\nenabled = false",
    "without aliases from chains": "[cluster]\naliases = false",
    "without attaching short names": "[cluster]\nattach_short_names = false",
    "without doubtful links (`accept = 0.75`)": "[cluster]\naccept = 0.75",
    "name matching alone": "[context]\nenabled = false\n"
    "[cluster]\naliases = false\nattach_short_names = false",
}

Table = dict[tuple[str, str], str]


@dataclass
class Bench:
    data: Path
    binary: Path
    work: Path

    def docs(self, corpus: str) -> Path:
        return self.data / "gold" / corpus / "docs.jsonl"

    def tool(self, name: str, *arguments: object) -> bytes:
        return output_of([sys.executable, self.data.parent / "tools" / name, *arguments])

    def resolve(self, docs: Path, *options: object) -> Path:
        found = self.work / "found.tsv"
        output_of([self.binary, "run", docs, "--clusters", found, *options])
        return found

    def score(self, corpus: str, found: Path) -> Json:
        scores: Json = json.loads(self.tool("score.py", self.docs(corpus).parent, found))
        return scores


def read_table(path: Path) -> Table:
    with path.open(encoding="utf-8", newline="") as rows:
        table = csv.DictReader(rows, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {(row["doc"], row["chain"]): row["entity"] for row in table}


def partition(table: Table) -> set[frozenset[tuple[str, str]]]:
    entities = defaultdict(set)
    for chain, entity in table.items():
        entities[entity].add(chain)
    return set(map(frozenset, entities.values()))


def peers(bench: Bench) -> str:
    rows = []
    for corpus in CORPORA:
        ours = bench.score(corpus, bench.resolve(bench.docs(corpus)))
        found = bench.work / "splink.tsv"
        found.write_bytes(bench.tool("splink_peer.py", bench.docs(corpus)))
        theirs = bench.score(corpus, found)
        figures = [ours["b3"][part] for part in ("p", "r", "f1")]
        figures += [theirs["b3"]["f1"], ours["b3_target"]["f1"], theirs["b3_target"]["f1"]]
        rows.append([f"`{corpus}`", f"{ours['chains']:,}", *(f"{each:.1f}" for each in figures)])
    header = ["corpus", "chains", "B³ P", "B³ R", "B³ F1", "Splink", "B³target", "Splink"]
    return markdown_table(header, rows)


def parts(bench: Bench) -> str:
    rows, dataflow = [], bench.work / "dataflow.toml"
    for label, settings in WITHOUT.items():
        dataflow.write_text(settings)
        found = (
            (each, bench.resolve(bench.docs(each), "--dataflow", dataflow)) for each in CORPORA
        )
        rows.append([label, *(f"{bench.score(*each)['b3']['f1']:.1f}" for each in found)])
    return markdown_table(["B³ F1", *(f"`{corpus}`" for corpus in CORPORA)], rows)


def confidence(bench: Bench) -> str:
    """A chain is wrongly placed if most of its entity's chains are of another gold entity."""
    rows = []
    for corpus in CORPORA:
        gold = read_table(bench.docs(corpus).with_name("gold.tsv"))
        entities = defaultdict(list)
        for event in map(
            json.loads, output_of([bench.binary, "batch", bench.docs(corpus)]).splitlines()
        ):
            chain = event.get("doc"), event.get("chain")
            if chain in gold and event["type"] in ("PER", "ORG"):
                entities[event["entity"]].append((gold[chain], event["confidence"]))
        right: list[float] = []
        wrong: list[float] = []
        for chains in filter(lambda chains: len(chains) > 1, entities.values()):
            main = Counter(entity for entity, _ in chains).most_common(1)[0][0]
            for entity, sureness in chains:
                (right if entity == main else wrong).append(sureness)
        right.sort()
        below = sum(bisect_left(right, each) + bisect_right(right, each) for each in wrong) / 2
        area = 1 - below / max(1, len(right) * len(wrong))
        rows.append([f"`{corpus}`", f"{len(wrong):,}", f"{area:.2f}"])
    return markdown_table(["corpus", "wrongly placed", "area under ROC"], rows)


def order(bench: Bench) -> str:
    lines = bench.docs("slavicner").read_bytes().splitlines(keepends=True)
    shuffled = random.Random(1).sample(lines, len(lines))
    found, docs = [], bench.work / "docs.jsonl"
    for feed in (lines, lines[::-1], shuffled):
        docs.write_bytes(b"".join(feed))
        for size in (1, 1000):
            found.append(partition(read_table(bench.resolve(docs, "--epoch-docs", size))))
    return f"{found.count(found[0])} of {len(found)} runs give the first one's partition."


def run_parts(description: str | None, *every: Callable[[Bench], str]) -> None:
    """The command line of a script whose parts each print their figures."""
    by_name = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the data folder, with tools/ beside it")
    parser.add_argument("binary", type=Path)
    parser.add_argument("--only", nargs="+", choices=by_name, default=list(by_name))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(args.data.resolve(), args.binary.resolve(), Path(work))
        for name in args.only:
            print(by_name[name](bench), end="\n\n", flush=True)


if __name__ == "__main__":
    run_parts(__doc__, peers, parts, confidence, order)
