#!/usr/bin/env python3
"""Measure the name tagger's span F1 on held-out labelled text, and its speed beside spaCy's.

    bench/tagger.py DATA_DIR target/release/coreflow [--spacy PYTHON]

A name counts only with its exact tokens and type. Few test files mark documents, so twenty
sentences stand for one, a sentence a line. PYTHON is an interpreter that has en_core_web_sm.
"""

import argparse
import gzip
import json
import resource
import subprocess
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from pathlib import Path

from common import Command, Json, json_line, markdown_table, read_jsonl

TEST_SETS = [
    "worldwide/en",
    "wikigold/en",
    "uner-ewt/en",
    "uner-pud/en",
    "newsfane/ar",
    "aqmar/ar",
    "factrueval/ru",
    "ner-uk/uk",
    "kpwr/pl",
    "ronec-names/ro",
    "germeval/de",
    "winer/fr",
    "ancora/es",
    "turkish-wiki/tr",
    "arman/fa",
    "nemo/he",
    "hiner/hi",
    "thainer/th",
    "msra/zh",
    "stockmark/ja",
    "klue/ko",
]
UNSPACED = {"ja", "ko", "th", "zh"}
TYPES = ("PER", "ORG", "LOC")
SENTENCES_A_PASSAGE = 20
Name = tuple[int, int, str]


@dataclass
class Passage:
    text: str = ""
    starts: list[int] = field(default_factory=list)
    # The first token, the one after the last, and the type.
    names: list[Name] = field(default_factory=list)

    def add_sentence(self, rows: list[list[str]], gap: str) -> None:
        for index, (token, *_, tag) in enumerate(rows):
            if self.text and not (index and token in ("'s", "’s", "n't")):
                self.text += gap if index else "\n"
            number = len(self.starts)
            self.starts.append(len(self.text))
            self.text += token.replace("▁", " ")
            if index and tag[0] == "I" and self.names and self.names[-1][1:] == (number, tag[2:]):
                self.names[-1] = (self.names[-1][0], number + 1, tag[2:])
            elif tag[2:] in TYPES:
                self.names.append((number, number + 1, tag[2:]))

    def found_in(self, document: Json) -> set[Name]:
        """The document's names, widened to whole tokens: the labels include Arabic clitics."""
        return {
            (
                bisect_right(self.starts, mention["start"]) - 1,
                bisect_left(self.starts, mention["end"]),
                chain["type"],
            )
            for chain in document["chains"]
            for mention in chain["mentions"]
            if mention.get("kind", "NAM") == "NAM"
        }


def read_passages(path: Path) -> list[Passage]:
    passages: list[Passage] = []
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    gap = "" if path.name[:2] in UNSPACED else " "
    for number, sentence in enumerate(data.decode().strip().split("\n\n")):
        if number % SENTENCES_A_PASSAGE == 0:
            passages.append(Passage())
        rows = [row.split("\t") for row in sentence.split("\n") if "\t" in row]
        passages[-1].add_sentence([row for row in rows if row[0] != "-DOCSTART-"], gap)
    return passages


def annotate(command: Command, documents: list[Json]) -> tuple[list[Json], float]:
    """The annotated documents, and the processor time that they took."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    feed = b"".join(map(json_line, documents))
    ran = subprocess.run(list(map(str, command)), input=feed, stdout=subprocess.PIPE, check=True)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return list(map(json.loads, ran.stdout.splitlines())), seconds


def scores(command: Command, data: Path, test_set: str) -> list[str]:
    passages = read_passages(next(data.glob(f"ner/{test_set}-test.conll*")))
    documents = [
        {"id": str(number), "lang": test_set[-2:], "text": passage.text}
        for number, passage in enumerate(passages)
    ]
    annotated = zip(passages, annotate(command, documents)[0], strict=True)
    pairs = [(set(passage.names), passage.found_in(document)) for passage, document in annotated]

    def count(types: tuple[str, ...]) -> tuple[int, int, int]:
        def total(sets: list[set[Name]]) -> int:
            return sum(name[2] in types for names in sets for name in names)

        right = total([gold & found for gold, found in pairs])
        return (
            right,
            total([found for _, found in pairs]),
            total([gold for gold, _ in pairs]),
        )

    right, found, gold = count(TYPES)
    shares = [right / max(found, 1), right / gold, 2 * right / (found + gold)]
    shares += [2 * right / (found + gold) for right, found, gold in (count((t,)) for t in TYPES)]
    return [f"{100 * share:.1f}" for share in shares]


def milliseconds_an_article(command: Command, articles: list[Json]) -> float:
    """Leaves out the time to start, which for spaCy is seconds."""
    return 1000 * (annotate(command, articles)[1] - annotate(command, [])[1]) / len(articles)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--dataflow", default="news")
    parser.add_argument("--spacy", type=Path, metavar="PYTHON")
    args = parser.parse_args()
    coreflow = [
        args.binary,
        "annotate",
        "--names-only",
        "--workers",
        1,
        "--dataflow",
        args.dataflow,
    ]
    spacy = [args.spacy, Path(__file__).with_name("spacy_tagger.py")]

    rows = [[name, "coreflow", *scores(coreflow, args.data, name)] for name in TEST_SETS]
    if args.spacy:
        english = [name for name in TEST_SETS if name.endswith("/en")]
        rows += [[name, "spaCy", *scores(spacy, args.data, name)] for name in english]
    print(markdown_table(["Test set", "Tagger", "P", "R", "F1", *TYPES], rows))

    articles = [doc for doc in read_jsonl(args.data / "raw/ntrex.jsonl") if doc["lang"] == "en"]
    own = milliseconds_an_article(coreflow, articles * 20)
    print(f"\nProcessor time an English article: coreflow {own:.2f} ms")
    if args.spacy:
        peer = milliseconds_an_article(spacy, articles * 2)
        print(f"spaCy {peer:.1f} ms, {peer / own:.0f} times as long")


if __name__ == "__main__":
    main()
