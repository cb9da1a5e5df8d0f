#!/usr/bin/env python3
"""Write the watchlist that `coreflow train lists` screens a gold corpus against.

It has the corpus's people and organisations, under their gold ids, among many strangers. An id must
spell an English name, as a Wikipedia title does.
"""

import argparse
import csv
import gzip
import json
import random
import re
import sys
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

TYPES = ("PER", "ORG")
# Users also type a bare surname.
BY_SURNAME = 0.1

Row = dict[str, str]


def rows_of(path: Path) -> Iterator[Row]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return csv.DictReader(data.decode().split("\n"), delimiter="\t", quoting=csv.QUOTE_NONE)


def words(name: str) -> tuple[str, ...]:
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    return tuple(re.findall(r"\w+", plain.removeprefix("the ")))


def name_of(entity: str) -> str:
    """Of `Ida_Holm_(singer)` or `PER-Ida-Holm`."""
    if typed := re.fullmatch("[A-Z]{3}-(.+)", entity):
        return typed[1].replace("-", " ")
    return entity.rpartition(":")[2].replace("_", " ").partition(" (")[0]


def mentions_of(corpus: Path) -> dict[str, Counter[tuple[str, str]]]:
    """By entity: how often it has each type and text."""
    entity_of = {(row["doc"], row["chain"]): row["entity"] for row in rows_of(corpus / "gold.tsv")}
    mentions: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for document in map(json.loads, (corpus / "docs.jsonl").read_bytes().splitlines()):
        for chain in document["chains"]:
            if entity := entity_of.get((document["id"], chain["id"])):
                mentions[entity].update((chain["type"], it["text"]) for it in chain["mentions"])
    return mentions


def strangers(names: Path, used: set[tuple[str, ...]], titles: set[tuple[str, ...]]) -> list[Row]:
    """Those with no name that the corpus uses, and none that holds or abbreviates to a title."""
    spellings: dict[tuple[str, str], list[str]] = defaultdict(list)
    aliases = sorted(rows_of(names / "wikidata-aliases/names.tsv.gz"), key=lambda it: it["lang"])
    english = {row["id"]: row["name"] for row in reversed(aliases) if row["lang"] == "en"}
    for row in aliases:
        if row["id"] in english:
            spellings[row["type"], english[row["id"]]].append(row["name"])
    for source in ("everypolitician", "ror"):
        for path in sorted((names / source).glob("*-en.tsv")):
            for row in rows_of(path):
                spellings[row["type"], row["english"]] += [row["english"], row["name"]]

    def may_be_meant(name: str) -> bool:
        parts = (part for size in (2, 3, 4) for part in combinations(words(name)[:8], size))
        initials = "".join(re.findall(r"\b[A-Z]", name))
        return not titles.isdisjoint(parts) or (len(initials) > 3 and words(initials) in titles)

    return [
        {"id": f"stranger-{number}", "type": kind, "name": name}
        for number, ((kind, name), others) in enumerate(spellings.items())
        if kind == "ORG" or (kind == "PER" and " " in name)
        if used.isdisjoint(map(words, others)) and not may_be_meant(name)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="docs.jsonl, gold.tsv, and at will profiles.tsv")
    parser.add_argument("names", type=Path, help="the folder of name lists")
    args = parser.parse_args()
    mentions, chance = mentions_of(args.corpus), random.Random(0)
    profiles = args.corpus / "profiles.tsv"
    facts = rows_of(profiles) if profiles.exists() else []
    country = {it["entity"]: it["value"] for it in facts if it["field"] == "country"}
    listed = []
    for entity, counts in mentions.items():
        (kind, usual), name = counts.most_common(1)[0][0], name_of(entity)
        if kind in TYPES and not re.search("[:/#]", entity):
            row = {"id": entity, "type": kind, "name": name, "country": country.get(entity, "")}
            if kind == "ORG":
                row["names"] = usual
            elif chance.random() < BY_SURNAME and (kind, name.split()[-1]) in counts:
                row["name"] = name.split()[-1]
            listed.append(row)
    titles = {words(name_of(entity)) for entity in mentions}
    used = titles | {words(text) for counts in mentions.values() for _, text in counts}
    # The strangers come from the same countries, so that a country alone tells nothing.
    countries = [row["country"] for row in listed]
    for row in strangers(args.names, used, titles):
        listed.append(row | {"country": chance.choice(countries)})
    table = csv.DictWriter(sys.stdout, ["id", "type", "name", "names", "country"])
    table.writeheader()
    table.writerows(listed)


if __name__ == "__main__":
    main()
