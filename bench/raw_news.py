#!/usr/bin/env python3
"""Measure what raw text costs end to end, against the same documents with gold chains.

    bench/raw_news.py DATA_DIR target/release/coreflow

A gold PER or ORG chain is found if a predicted chain of its type overlaps its mentions. Each
predicted chain stands for at most one gold chain, the greatest overlap first. B³ is over the found
chains in both runs.
"""

import argparse
import csv
import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from common import Command, Json, markdown_table, output_of, read_jsonl, write_jsonl
from tagger import annotate

TYPES = ("PER", "ORG")
Key = tuple[str, str]


def overlap(one: Json, other: Json) -> int:
    return sum(
        own["start"] < theirs["end"] and theirs["start"] < own["end"]
        for own in one["mentions"]
        for theirs in other["mentions"]
    )


def match_chains(gold: Json, predicted: Json) -> dict[Key, Key]:
    pairs = [
        (overlap(one, other), one["id"], other["id"])
        for one in gold["chains"]
        for other in predicted["chains"]
        if one["type"] == other["type"] and one["type"] in TYPES
    ]
    matched: dict[Key, Key] = {}
    for shared, one, other in sorted(pairs, reverse=True):
        own, theirs = (gold["id"], one), (gold["id"], other)
        if shared and own not in matched and theirs not in matched.values():
            matched[own] = theirs
    return matched


def read_entities(path: Path) -> dict[Key, str]:
    with path.open(newline="") as lines:
        rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {(row["doc"], row["chain"]): row["entity"] for row in rows}


def resolve(binary: Path, documents: list[Json]) -> dict[Key, str]:
    with TemporaryDirectory() as folder:
        feed, table = Path(folder, "feed.jsonl"), Path(folder, "clusters.tsv")
        write_jsonl(feed, documents)
        output_of([binary, "batch", feed, "--clusters", table])
        return read_entities(table)


def b_cubed(labels: Iterable[tuple[str, str]]) -> float:
    """F1 in percent, from each chain's gold entity and found entity."""
    cells = Counter(labels)
    gold: Counter[str] = Counter()
    found: Counter[str] = Counter()
    for (one, other), count in cells.items():
        gold[one] += count
        found[other] += count
    recall = sum(count**2 / gold[one] for (one, _), count in cells.items())
    precision = sum(count**2 / found[other] for (_, other), count in cells.items())
    return 200 * precision * recall / (precision + recall) / cells.total()


def measure(binary: Path, tagger: Command, corpus: Path) -> list[list[str]]:
    documents = list(read_jsonl(corpus / "docs.jsonl"))
    raw = [{key: doc[key] for key in ("id", "lang", "text")} for doc in documents]
    predicted = annotate(tagger, raw)[0]
    matched: dict[Key, Key] = {}
    for gold, tagged in zip(documents, predicted, strict=True):
        matched |= match_chains(gold, tagged)
    key = read_entities(corpus / "gold.tsv")
    from_gold, from_raw = resolve(binary, documents), resolve(binary, predicted)

    rows = []
    for lang in [*sorted({doc["lang"] for doc in documents}), "all"]:
        chains = [
            (doc["id"], chain["id"])
            for doc in documents
            for chain in doc["chains"]
            if chain["type"] in TYPES and lang in (doc["lang"], "all")
        ]
        found = [chain for chain in chains if chain in matched]
        shares = [
            100 * len(found) / len(chains),
            b_cubed((key[chain], from_raw.get(matched[chain], repr(chain))) for chain in found),
            b_cubed((key[chain], from_gold.get(chain, repr(chain))) for chain in found),
        ]
        rows.append([corpus.name, lang, *(f"{share:.1f}" for share in shares)])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("binary", type=Path)
    args = parser.parse_args()
    tagger = [args.binary, "annotate", "--names-only"]

    corpora = [args.data / "gold" / name for name in ("ntrex-ar-en", "slavicner")]
    rows = [row for corpus in corpora for row in measure(args.binary, tagger, corpus)]
    print(markdown_table(["Corpus", "Language", "Found", "B³, raw", "B³, gold chains"], rows))

    articles = list(read_jsonl(args.data / "raw/ntrex.jsonl"))
    guessed = annotate(tagger, [{"id": doc["id"], "text": doc["text"]} for doc in articles])[0]
    pairs = zip(articles, guessed, strict=True)
    wrong = Counter(f"{a['lang']} as {b['lang']}" for a, b in pairs if a["lang"] != b["lang"])
    right = len(articles) - wrong.total()
    print(f"\nLanguage right for {right} of {len(articles)}; wrong: {json.dumps(wrong)}")


if __name__ == "__main__":
    main()
