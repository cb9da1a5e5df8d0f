#!/usr/bin/env python3
"""Write the lists that `coreflow train gazetteer` needs, and the list of legal forms."""

import argparse
import csv
import gzip
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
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

BODY_LISTS = ["wikidata-aliases", "partyfacts", "osm-brands", "openfootball"]
# A body that is named in fewer languages shares its acronym with too many that no list has,
# unless two lists have it.
ACRONYM_LANGUAGES = 6
# A given or family name with fewer spellings has only those that their sounds lead to.
LEAST_SPELLINGS = 4
COMPANIES = ("JSC", "LLC", "LLP", "LP", "GP")
ROOT = Path(__file__).resolve().parent.parent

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
    write(out / "countries.tsv", "name\tcode", ((it[0], code) for code, it in countries.items()))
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


def listed(path: Path) -> Iterator[tuple[str, str, str]]:
    """The id, language and name of each row that is no person's."""
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as lines:
        next(lines)
        for line in lines:
            key, kind, lang, name = line.rstrip("\n").split("\t")
            if kind == "ORG" or path.name.startswith("name-parts"):
                yield key, lang, name


def words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.lower())


def english_words(file: str, key: str | tuple[str, ...]) -> set[str]:
    """The items of the lines of a file in `languages/en` whose key starts so, with those keys."""
    lines = (ROOT / "languages/en" / file).read_text(encoding="utf-8").splitlines()
    return {
        it
        for line in lines
        if line.startswith(key) and line[0] != "#"
        for it in line.replace(":", "").split()
    }


def write_bodies(lists: Path, wordnet: Path, out: Path) -> None:
    """Each name of a body with its main name, which no other body has, and a weight for its fame."""
    bodies: dict[str, set[tuple[str, str]]] = defaultdict(set)
    sources = defaultdict(set)
    for folder in BODY_LISTS:
        for key, lang, name in listed(lists / folder / "names.tsv.gz"):
            sources[key].add(folder)
            bodies[key] |= {(lang, each) for each in name.split(" / ") if words(each)}
    tables = (path.read_text(encoding="utf-8") for path in lists.glob("*/*-en.tsv"))
    cells = (line.split("\t") for table in tables for line in table.split("\n"))
    labels = {row[1] for row in cells if row[2:] == ["ORG"]}
    english_uses = Counter(word for label in labels for word in words(label))
    fame = {key: len({lang for lang, _ in names}) for key, names in bodies.items()}
    claims: dict[str, Counter[str]] = defaultdict(Counter)
    for key, names in bodies.items():
        for _, name in names:
            claims[" ".join(words(name))][key] = fame[key] ** 2
    countries, national = (
        english_words("countries.txt", ""),
        english_words("names.txt", "national-body"),
    )
    stock = english_words("names.txt", ("national-word", "party-word", "function"))

    synsets = (wordnet / "data.noun").read_text(encoding="utf-8").splitlines()
    nouns = {line.split(" ")[4] for line in synsets if line[0] != " "}

    def is_common_noun(name: str, main: str) -> bool:
        """A nickname or a translation such as "The Base", which news mostly uses for other things."""
        own = [word for word in words(name) if word != "the"]
        is_noun = len(own) == 1 and own[0] in nouns and not is_acronym(name)
        return is_noun and own[0] not in words(main)

    def says_country(name: str) -> bool:
        own = words(name)
        return not countries.isdisjoint([*own, *map("_".join, pairwise(own))])

    def is_anybodys(name: str) -> bool:
        is_national = not national.isdisjoint(words(name)) or stock.issuperset(words(name))
        return is_national and not says_country(name)

    def is_acronym(name: str) -> bool:
        return sum(map(str.isupper, name)) > sum(map(str.islower, name)) or len(name) < 4

    def merit(name: str) -> tuple[bool, ...]:
        is_english = all(english_uses[word] > 2 for word in words(name))
        return (
            not is_anybodys(name),
            not is_acronym(name),
            name in labels,
            is_english,
            says_country(name),
            " " in name,
        )

    rows = []
    for key, names in bodies.items():
        uses = Counter(name for _, name in sorted(names))
        english = {name for lang, name in names if lang == "en"}
        own = [
            name
            for name in english or {name for _, name in names if max(name) < "\u0250"}
            if (claim := claims[" ".join(words(name))])[key] > 0.9 * claim.total()
            and "_".join(words(name)) not in countries
            and not is_common_noun(name, uses.most_common(1)[0][0])
        ]
        main = max(own, key=lambda name: (*merit(name), uses[name], -len(name), name), default="")
        for lang, name in names:
            is_sure = (
                not is_acronym(name) or fame[key] >= ACRONYM_LANGUAGES or len(sources[key]) > 1
            )
            is_sure = is_sure and "_".join(words(name)) not in countries
            is_sure = is_sure and not (lang == "en" and is_common_noun(name, main))
            if lang == "und" or lang in LANGUAGES.split():
                rows.append((key, lang, name, main if is_sure else "", str(fame[key] ** 2)))
    write(out / "bodies.tsv", "id\tlang\tname\tmain\tweight", rows)


def write_spellings(lists: Path, out: Path) -> None:
    """The spellings of each given or family name. Names with more spellings come first."""
    names: Names = defaultdict(list)
    for key, _, spelling in listed(lists / "rigour/name-parts.tsv.gz"):
        names[key].append(spelling)
    ranked = sorted(
        (it for it in names.values() if len(it) >= LEAST_SPELLINGS), key=lambda it: (-len(it), it)
    )
    rows = ((f"{rank:06}", it) for rank, spellings in enumerate(ranked) for it in spellings)
    write(out / "spellings.tsv", "id\tspelling", (row for row in rows if " " not in row[1]))


def write_legal_forms(lists: Path, path: Path) -> None:
    """The forms of companies in lower case, but for the short ones, which are acronyms of much else."""
    forms = {"company": "LLC"}
    for key, _, form in listed(lists / "rigour/legal-forms.tsv.gz"):
        # In a name, capitals in a row are one word.
        spaced, kind = " ".join(words(form)), key.split(":")[0]
        for text in (spaced, re.sub(r"(?<=\b\w) (?=\w\b)", "", spaced)):
            if kind in COMPANIES and len(text) > 4:
                forms[text] = kind
    path.write_text("".join(f"{it}\t{forms[it]}\n" for it in sorted(forms)), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cldr", type=Path, help="the CLDR's folder `common`")
    parser.add_argument("ipadic", type=Path, help="IPADIC's folder, with Noun.name.csv")
    parser.add_argument("wordnet", type=Path, help="WordNet's folder, with data.noun")
    parser.add_argument("names", type=Path, help="the folder of name lists, with rigour/")
    parser.add_argument("out", type=Path, help="a folder for the lists")
    args = parser.parse_args()
    write_places(args.cldr, args.out)
    write_readings(args.ipadic, args.out)
    write_acronyms(args.wordnet, args.out)
    write_bodies(args.names, args.wordnet, args.out)
    write_spellings(args.names, args.out)
    write_legal_forms(args.names, ROOT / "models/legal-forms.txt")


if __name__ == "__main__":
    main()
