#!/usr/bin/env python3
"""Score Model 1 with a real translator, Debian's apertium-eng-spa, on Spanish and English news.

The Spanish articles have no labels. They take each English chain of the gold corpus whose names
they spell the same, so names alone nearly solve the task. The second column therefore lets all
names match, and leaves the decision to the contexts.
"""

import argparse
import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import Json, markdown_table, output_of, read_jsonl, write_jsonl

MODEL_1 = Path(__file__).resolve().parent.parent / "dataflows" / "model1.toml"
APERTIUM = """
[paper.translator]
command = ["apertium", "-u", "-f", "line", "spa-eng"]
per_document = true
timeout_seconds = 120
"""


def projected_chains(english: Json, spanish: str) -> Iterator[Json]:
    """Longer names are placed first, so that a surname is not found again inside a full name."""
    names = {(m["text"], chain["id"]) for chain in english["chains"] for m in chain["mentions"]}
    mentions: dict[str, list[Json]] = {chain["id"]: [] for chain in english["chains"]}
    taken: set[int] = set()
    for name, chain_id in sorted(names, key=lambda pair: (-len(pair[0]), pair)):
        for found in re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", spanish):
            if taken.isdisjoint(range(*found.span())):
                taken.update(range(*found.span()))
                mentions[chain_id].append({"start": found.start(), "end": found.end()})
    for chain in english["chains"]:
        if mentions[chain["id"]]:
            yield chain | {"mentions": mentions[chain["id"]]}


def article_pairs(gold: Path, parallel: Path) -> Iterator[tuple[Json, Json]]:
    spanish = {row["id"]: row["texts"]["es"] for row in read_jsonl(parallel)}
    for english in read_jsonl(gold / "docs.jsonl"):
        if english["lang"] == "en":
            article = english["id"].removeprefix("en/")
            text = spanish[article]
            chains = list(projected_chains(english, text))
            yield english, {"id": f"es/{article}", "lang": "es", "text": text, "chains": chains}


def write_key(gold: Path, pairs: list[tuple[Json, Json]], path: Path) -> int:
    header, *lines = (gold / "gold.tsv").read_text(encoding="utf-8").strip().split("\n")
    entity = {(doc, chain): name for doc, chain, name in (line.split("\t") for line in lines)}
    rows = [
        f"{document['id']}\t{chain['id']}\t{entity[pair[0]['id'], chain['id']]}"
        for pair in pairs
        for document in pair
        for chain in document["chains"]
    ]
    path.write_text("\n".join([header, *rows]), encoding="utf-8")
    return len(rows)


def b3_target(binary: str, scratch: Path, documents: list[Json], dataflow: str) -> str:
    feed, flow, found = (scratch / name for name in ("docs.jsonl", "flow.toml", "found.tsv"))
    write_jsonl(feed, documents)
    flow.write_text(dataflow, encoding="utf-8")
    output_of([binary, "run", feed, "--dataflow", flow, "--clusters", found])
    scores = output_of([binary, "eval", "entities", "--json", scratch / "gold.tsv", found])
    return f"{json.loads(scores)['b3_target']['f1']:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with gold/ntrex-ar-en and parallel/")
    parser.add_argument("binary", help="the coreflow binary")
    options = parser.parse_args()
    gold = options.data / "gold" / "ntrex-ar-en"
    pairs = list(article_pairs(gold, options.data / "parallel" / "ntrex" / "tuples.jsonl"))
    plain = [document for pair in pairs for document in pair]
    translated = [doc for en, es in pairs for doc in (en, es | {"translation": en["text"]})]
    preset = MODEL_1.read_text(encoding="utf-8")
    any_name = re.sub(r"(?m)^alpha = .*", "alpha = 1.0", preset)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        chains = write_key(gold, pairs, scratch / "gold.tsv")
        rows = [
            [label]
            + [b3_target(options.binary, scratch, feed, flow + more) for flow in (preset, any_name)]
            for label, feed, more in [
                ("none", plain, ""),
                ("Apertium", plain, APERTIUM),
                ("the English article", translated, ""),
            ]
        ]
    print(f"B³target F1 on {len(plain)} articles with {chains:,} chains\n")
    print(markdown_table(["Translation", "model1", "All names match"], rows))


if __name__ == "__main__":
    main()
