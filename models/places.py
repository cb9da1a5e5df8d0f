#!/usr/bin/env python3
"""Write the names of the world's provinces, from the Unicode CLDR, as name lists for the tagger."""

import argparse
import re
from pathlib import Path
from xml.etree import ElementTree

LANGUAGES = ["ar", "bg", "cs", "de", "el", "es", "fr", "pl", "ro", "ru", "sl", "uk"]


def provinces(cldr: Path, lang: str) -> dict[str, str]:
    """By their codes, without remarks in brackets and footnote marks."""
    names = ElementTree.parse(cldr / "subdivisions" / f"{lang}.xml").iter("subdivision")
    return {name.attrib["type"]: re.sub(r" \(.*|[¹²³]", "", name.text or "") for name in names}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cldr", type=Path, help="the CLDR's folder `common`")
    parser.add_argument("out", type=Path, help="a folder for the lists")
    args = parser.parse_args()
    english = provinces(args.cldr, "en")
    for lang in LANGUAGES:
        names = provinces(args.cldr, lang).items()
        rows = [f"{name}\t{english[code]}\tLOC\n" for code, name in names if code in english]
        table = args.out / f"{lang}-en.tsv"
        table.write_text("".join(["name\tenglish\ttype\n", *rows]), encoding="utf-8")


if __name__ == "__main__":
    main()
