"""The lists of names, which give the network its facts about words and its examples their names."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import regex
from corpora import read_text

BODIES = ("wikidata-aliases", "partyfacts", "osm-brands", "openfootball")
LATIN_NAME = regex.compile(r"[\p{Latin}\P{L}]+")


def translations(data: Path) -> Iterator[tuple[str, str, str, str]]:
    """A language, a name in it, the English name and the type, which may be empty."""
    for path in sorted(data.glob("names/*/*-en.tsv")):
        for row in path.read_text(encoding="utf-8").split("\n")[1:-1]:
            own, english, kind = row.split("\t")[:3]
            yield path.name[:2], own.split(" (")[0], english.split(" (")[0], kind


def aliases(data: Path, file: str) -> Iterator[tuple[str, str, str]]:
    """A type, a language and a name."""
    for row in read_text(data / "names" / f"{file}.tsv.gz").split("\n")[1:-1]:
        _, kind, language, name = row.split("\t")
        yield kind, language, name.split(" (")[0]


def clubs(data: Path) -> set[str]:
    return {name for _, _, name in aliases(data, "openfootball/names")}


@cache
def listed_names(data: Path) -> dict[tuple[str, str], list[str]]:
    """By language and type. People are given name first. `und` has bodies in any Latin spelling."""
    names = defaultdict(set)
    for language, own, english, kind in translations(data):
        for code, name in ((language, own), ("en", english)):
            # One of the lists is all in lower case.
            name = name.title() if name.islower() else name
            names[code, kind].add(
                " ".join(reversed(name.split(", ", 1))) if kind == "PER" else name
            )
    for folder in BODIES:
        for kind, language, name in aliases(data, f"{folder}/names"):
            # A club's one word is mostly its town's, which only a sentence can tell apart.
            is_town = folder == "openfootball" and " " not in name
            if kind == "ORG" and not is_town and (language != "und" or LATIN_NAME.fullmatch(name)):
                names[language, kind].add(name)
    return {key: sorted(found) for key, found in names.items()}
