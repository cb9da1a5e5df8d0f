#!/usr/bin/env python3
"""Score the default dataflow on every gold corpus, and print the tables of docs/evaluation.md.

Each corpus is resolved with a link model that was fitted without it.

Parts:
  scores      B-cubed, and how well `confidence` ranks wrongly placed chains low
  peers       coreflow beside Splink, by the independent scorer in tools/
  parts       what each part of the dataflow adds
  bad_spans   what 1% of bad spans does to the other chains of slavicner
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
from functools import cached_property
from pathlib import Path
from statistics import fmean

from common import Json, markdown_table, output_of, read_jsonl, write_jsonl

CORPORA = ["slavicner", "ntrex-ar-en", "bible-ar-en", "xc-translate-persons", "hipe"]
RAW = ["slavicner", "ntrex-ar-en"]
GENERATED = ["listed", "kindred", "tagged"]
NO_CONTEXT = "[context]\nenabled = false"
# Each continues the table [cluster].
WITHOUT = {
    "all parts": "",
    "without context": NO_CONTEXT,
    "without aliases from chains": "aliases = false",
    "without attaching short names": "attach_short_names = false",
    "without doubtful links (`accept = 0.85`)": "accept = 0.85",
    "name matching alone": f"aliases = false\nattach_short_names = false\n{NO_CONTEXT}",
}
BAD_SHARE = 0.01
SEEDS = 10
LARGEST = 30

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

    @cached_property
    def models(self) -> Path:
        """A folder with a link model for each corpus, fitted as the shipped one but without it."""
        corpora = [self.docs(corpus).parent for corpus in CORPORA]
        for shape in GENERATED:
            corpora.append(self.work / shape)
            generator = Path(__file__).with_name("generate.py")
            output_of([sys.executable, generator, self.data, corpora[-1], "--shape", shape])
        pairs = Path(__file__).parent.parent / "models" / "name-pairs.tsv"
        options = ["--pairs", pairs, "--out", self.work / "links.txt", "--leave-one-out", self.work]
        raw = [each for corpus in RAW for each in ("--raw", self.docs(corpus).parent)]
        output_of([self.binary, "train", "links", *corpora, *raw, *options])
        return self.work

    def without(self, corpus: str, settings: str = "") -> list[object]:
        """The options of a run whose link model has not seen the corpus."""
        dataflow = self.models / "dataflow.toml"
        dataflow.write_text(f'[cluster]\nmodel = "without-{corpus}.txt"\n{settings}')
        return ["--dataflow", dataflow]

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
        ours = bench.score(corpus, bench.resolve(bench.docs(corpus), *bench.without(corpus)))
        found = bench.work / "splink.tsv"
        found.write_bytes(bench.tool("splink_peer.py", bench.docs(corpus)))
        theirs = bench.score(corpus, found)
        figures = [ours["b3"][part] for part in ("p", "r", "f1")]
        figures += [theirs["b3"]["f1"], ours["b3_target"]["f1"], theirs["b3_target"]["f1"]]
        rows.append([f"`{corpus}`", f"{ours['chains']:,}", *(f"{each:.1f}" for each in figures)])
    header = ["corpus", "chains", "B³ P", "B³ R", "B³ F1", "Splink", "B³target", "Splink"]
    return markdown_table(header, rows)


def parts(bench: Bench) -> str:
    rows = []
    for label, settings in WITHOUT.items():
        found = (
            (each, bench.resolve(bench.docs(each), *bench.without(each, settings)))
            for each in CORPORA
        )
        rows.append([label, *(f"{bench.score(*each)['b3']['f1']:.1f}" for each in found)])
    return markdown_table(["B³ F1", *(f"`{corpus}`" for corpus in CORPORA)], rows)


def scores(bench: Bench) -> str:
    """A chain is wrongly placed if most of its entity's chains are of another gold entity."""
    rows, found = [], bench.work / "found.tsv"
    for corpus in CORPORA:
        gold = read_table(bench.docs(corpus).with_name("gold.tsv"))
        options = ["--clusters", found, *bench.without(corpus)]
        events = output_of([bench.binary, "batch", bench.docs(corpus), *options]).splitlines()
        entities = defaultdict(list)
        for event in map(json.loads, events):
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
        share = len(right) / (len(right) + len(wrong))
        b3 = [f"{figure:.1f}" for figure in bench.score(corpus, found)["b3"].values()]
        figures = [f"{each:.2f}" for each in (area, fmean(right + wrong), share)]
        rows.append([f"`{corpus}`", *b3, *figures])
    header = ["corpus", "B³ P", "B³ R", "B³ F1", "area under ROC", "mean confidence", "right"]
    return markdown_table(header, rows)


def spoil(documents: list[Json], chance: random.Random) -> set[tuple[str, str]]:
    """Spoils one span in a hundred as a tagger may, and gives the chains that have such a span."""
    spoilt = set()
    for document in documents:
        chains = [chain for chain in document["chains"] if chain["type"] in ("PER", "ORG")]
        for chain in chains:
            for at, mention in enumerate(chain["mentions"]):
                if chance.random() >= BAD_SHARE:
                    continue
                spoilt.add((document["id"], chain["id"]))
                name, fault = mention["text"], chance.choice(["run together", "cut", "type"])
                if fault == "type":
                    chain["type"] = "ORG" if chain["type"] == "PER" else "PER"
                elif fault == "cut":
                    cut = name.rpartition(" ")[0] or name[: max(2, len(name) - 3)]
                    chain["mentions"][at] = {"text": cut}
                else:
                    alike = [other for other in chains if other["type"] == chain["type"]]
                    other = chance.choice(chance.choice(alike)["mentions"])["text"]
                    chain["mentions"][at] = {"text": f"{name} {other}"}
    return spoilt


def b_cubed(gold: Table, found: Table) -> float:
    overlap = Counter((entity, found[chain]) for chain, entity in gold.items())
    true_sizes, sizes = Counter(gold.values()), Counter(found[chain] for chain in gold)
    precision = sum(n * n / sizes[entity] for (_, entity), n in overlap.items())
    recall = sum(n * n / true_sizes[entity] for (entity, _), n in overlap.items())
    return 200 * precision * recall / (precision + recall) / len(gold)


def bad_spans(bench: Bench) -> str:
    clean, feed = bench.docs("slavicner"), bench.work / "docs.jsonl"
    types = {(d["id"], c["id"]): c["type"] for d in read_jsonl(clean) for c in d["chains"]}
    key = read_table(clean.with_name("gold.tsv"))
    people = Counter(entity for chain, entity in key.items() if types[chain] == "PER")
    before = read_table(bench.resolve(clean, *bench.without("slavicner")))

    def merges(gold: Table, found: Table) -> int:
        homes = {person: Counter[str]() for person, _ in people.most_common(LARGEST)}
        for chain, entity in gold.items():
            homes.get(entity, Counter())[found[chain]] += 1
        return LARGEST - len({home.most_common(1)[0][0] for home in homes.values()})

    losses, merged = [], 0
    for seed in range(SEEDS):
        documents = list(read_jsonl(clean))
        spoilt = spoil(documents, random.Random(seed))
        write_jsonl(feed, documents)
        after = read_table(bench.resolve(feed, *bench.without("slavicner")))
        gold = {c: e for c, e in key.items() if types[c] in ("PER", "ORG") and c not in spoilt}
        losses.append(b_cubed(gold, before) - b_cubed(gold, after))
        merged += max(0, merges(gold, after) - merges(gold, before))
    return (
        f"B³ of the other chains falls by {fmean(losses):.2f} on average and {max(losses):.2f} "
        f"at most; {merged} further merges among the {LARGEST} largest people in {SEEDS} seeds."
    )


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
    run_parts(__doc__, scores, peers, parts, bad_spans, order)
