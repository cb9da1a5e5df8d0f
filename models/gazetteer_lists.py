#!/usr/bin/env python3
"""Write the lists that `coreflow train gazetteer` needs, from the CLDR, IPADIC and WordNet."""

import argparse
import csv
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree

LANGUAGES = "ar bg cs de el en es fa fi fr he hi it ja ko nl pl pt ro ru sk sl sv th tr uk zh"
# A country with more subdivisions than this lists its towns, whose names are often common words.
MOST_SUBDIVISIONS = 130
# A word in so many subdivisions' names says what kind they are: "province", "منطقة".
KIND_WORD = 8
# WordNet's file of nouns for groups of people.
GROUPS = "14"
JAPANESE_KINDS = {"姓": "surname", "名": "given"}

Names = dict[str, list[str]]


def write(path: Path, header: str, rows: Iterable[Iterable[str]]) -> None:
    lines = [header, *sorted({"\t".join(row) for row in rows})]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def clean(name: str | None) -> str:
    """Without remarks in brackets and footnote marks."""
    return re.sub(r" ?[(（].*|[¹²³]", "", name or "")


def territories(cldr: Path, lang: str) -> Names:
    names: Names = {}
    for each in ElementTree.parse(cldr / "main" / f"{lang}.xml").iter("territory"):
        if each.attrib["type"].isalpha() and each.attrib["type"] != "ZZ":
            names.setdefault(each.attrib["type"], []).append(clean(each.text))
    return names


def places(cldr: Path, lang: str, zones: dict[str, str]) -> dict[str, str]:
    """Subdivisions and the cities of time zones, by codes that start with their country's."""
    found = ElementTree.parse(cldr / "subdivisions" / f"{lang}.xml").iter("subdivision")
    names = {each.attrib["type"]: clean(each.text).split() for each in found}
    kinds = Counter(word.lower() for name in names.values() for word in name)
    telling = {
        code: " ".join(name if lang == "en" else (w for w in name if kinds[w.lower()] < KIND_WORD))
        for code, name in names.items()
    }
    if lang == "en":
        telling |= {code: zone.split("/")[-1].replace("_", " ") for zone, code in zones.items()}
    for zone in ElementTree.parse(cldr / "main" / f"{lang}.xml").iter("zone"):
        if zone.attrib["type"] in zones and (city := zone.findtext("exemplarCity")):
            telling[zones[zone.attrib["type"]]] = clean(city)
    return {code: name for code, name in telling.items() if name}


def write_places(cldr: Path, out: Path) -> None:
    types = ElementTree.parse(cldr / "bcp47" / "timezone.xml").iter("type")
    aliases = {each.attrib.get("alias", "").split(" ")[0]: each.attrib["name"] for each in types}
    zones = {zone: code + "-" for zone, code in aliases.items() if "/" in zone and len(code) == 5}
    countries, english = territories(cldr, "en"), places(cldr, "en", zones)
    sizes = Counter(code[:2] for code in english)
    # Britain's counties and towns are many, but its news names little else.
    kept = {c for c in english if sizes[c[:2]] <= MOST_SUBDIVISIONS or "-" in c or c[:2] == "gb"}
    rows = ((english[c], countries[c[:2].upper()][0]) for c in kept if c[:2].upper() in countries)
    write(out / "places.tsv", "place\tcountry", rows)
    for lang in LANGUAGES.split():
        named = [
            (name, countries[code][0], "COUNTRY")
            for code, names in territories(cldr, lang).items()
            for name in names
            if code in countries
        ]
        own = places(cldr, lang, zones).items()
        named += [(name, english[code], "PLACE") for code, name in own if code in kept]
        write(out / f"{lang}-en.tsv", "name\tenglish\ttype", named)


def write_readings(ipadic: Path, out: Path) -> None:
    """The likeliest reading of each name, which is the one with the least cost."""
    with (ipadic / "Noun.name.csv").open(encoding="euc-jp", newline="") as lines:
        rows = sorted(csv.reader(lines), key=lambda row: (-int(row[3]), row))
    readings = {(r[0], JAPANESE_KINDS[r[7]]): r[11] for r in rows if r[7] in JAPANESE_KINDS}
    entries = ((name, kind, kana) for (name, kind), kana in readings.items())
    write(out / "readings.tsv", "name\tkind\treading", entries)


def write_acronyms(wordnet: Path, out: Path) -> None:
    """The acronyms of three letters or more that stand for just one body."""
    found: Names = {}
    for line in (wordnet / "data.noun").read_text(encoding="utf-8").splitlines():
        cells = line.split(" ")
        if cells[1] == GROUPS:
            names = cells[4 : 4 + 2 * int(cells[3], 16) : 2]
            full = [name.replace("_", " ") for name in names if "_" in name and name[0].isupper()]
            for acronym in filter(re.compile("[A-Z]{3,5}").fullmatch, names):
                spelling = (name for name in full if name[0] == acronym[0])
                found.setdefault(acronym, []).append(next(spelling, ""))
    rows = ((acronym, *names) for acronym, names in found.items() if len(names) == 1 and names[0])
    write(out / "acronyms.tsv", "acronym\tname", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cldr", type=Path, help="the CLDR's folder `common`")
    parser.add_argument("ipadic", type=Path, help="IPADIC's folder, with Noun.name.csv")
    parser.add_argument("wordnet", type=Path, help="WordNet's folder, with data.noun")
    parser.add_argument("out", type=Path, help="a folder for the lists")
    args = parser.parse_args()
    write_places(args.cldr, args.out)
    write_readings(args.ipadic, args.out)
    write_acronyms(args.wordnet, args.out)


if __name__ == "__main__":
    main()
