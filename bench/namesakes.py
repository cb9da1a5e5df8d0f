#!/usr/bin/env python3
"""Give unrelated people of the gold corpora one common name, and score how well they are parted.

"ten" trials take ten people who never share a document. "fame" trials take 35 bearers of very
unequal fame in one language: one of 88 articles, a few of several, and most of one.
"""

import argparse
import csv
import random
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from common import Json, markdown_table, output_of, read_jsonl, write_jsonl

NAME = "John Smith"
FAME = [88, 30, 18, 12]
BEARERS = 35
MOST_ARTICLES = 30
INNER_NAME = re.compile(r"(?<=[^\W\d] )(?=\w{4})[A-ZА-Я]\w+")


@dataclass(frozen=True)
class Article:
    """A document, and where it mentions one person."""

    id: str
    lang: str
    text: str
    spans: tuple[tuple[int, int], ...]

    def renamed(self, name: str) -> Json:
        text, mentions, done = "", [], 0
        for start, end in sorted(self.spans):
            if start >= done:
                text += self.text[done:start]
                mentions.append({"start": len(text), "end": len(text) + len(name), "text": name})
                text, done = text + name, end
        chains = [{"id": "c", "type": "PER", "mentions": mentions}]
        return {"id": self.id, "lang": self.lang, "text": text + self.text[done:], "chains": chains}


Person = list[Article]
Trial = list[Person]


def read_table(path: Path) -> dict[tuple[str, str], str]:
    with path.open(encoding="utf-8", newline="") as lines:
        rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {(row["doc"], row["chain"]): row["entity"] for row in rows}


def people_of(corpus: Path) -> list[Person]:
    gold = read_table(corpus / "gold.tsv")
    people: dict[str, Person] = defaultdict(list)
    for document in read_jsonl(corpus / "docs.jsonl"):
        for chain in document["chains"]:
            if chain["type"] == "PER":
                spans = tuple((mention["start"], mention["end"]) for mention in chain["mentions"])
                article = Article(document["id"], document["lang"], document["text"], spans)
                people[gold[document["id"], chain["id"]]].append(article)
    return list(people.values())


def strangers(people: Sequence[Person], count: int, chance: random.Random) -> Trial:
    """People who share no document, the oft-mentioned more likely."""
    trial: Trial = []
    taken: set[str] = set()
    for person in sorted(people, key=lambda person: chance.expovariate(len(person))):
        if len(trial) < count and taken.isdisjoint(article.id for article in person):
            taken.update(article.id for article in person)
            trial.append(chance.sample(person, min(len(person), MOST_ARTICLES)))
    return trial


def in_language(people: Sequence[Person], lang: str) -> list[Person]:
    kept = ([article for article in person if article.lang == lang] for person in people)
    return [person for person in kept if person]


def passers_by(data: Path, lang: str) -> Iterator[Person]:
    """Each unannotated article is one more bearer, in place of a capitalised word."""
    for document in read_jsonl(data / "raw/ntrex.jsonl"):
        if document["lang"] == lang and (word := INNER_NAME.search(document["text"])):
            yield [Article(document["id"], lang, document["text"], (word.span(),))]


def unequal_fame(people: Sequence[Person], others: list[Person], chance: random.Random) -> Trial:
    """One of the five best known people of each topic, which starts a document's id."""
    topics = sorted({article.id.split("/")[0] for person in people for article in person})
    stars: Trial = []
    for topic in topics:
        cast = [[one for one in person if one.id.startswith(topic)] for person in people]
        stars.append(chance.choice(sorted(cast, key=len)[-5:]))
    stars.sort(key=len, reverse=True)
    trial = [
        chance.sample(star, min(len(star), size)) for star, size in zip(stars, FAME, strict=False)
    ]
    return trial + chance.sample(others, BEARERS - len(trial))


def trials(data: Path, count: int) -> Iterator[tuple[str, list[Trial]]]:
    chance = random.Random(1)
    names = ["slavicner", "ntrex-ar-en", "hipe", "bible-ar-en"]
    corpora = {name: people_of(data / "gold" / name) for name in names}
    for name, people in corpora.items():
        yield f"ten, {name}", [strangers(people, 10, chance) for _ in range(count)]
    english = in_language(corpora["ntrex-ar-en"], "en")
    yield "35, English news", [strangers(english, BEARERS, chance) for _ in range(count)]
    for lang in ["ru", "pl", "bg"]:
        people, others = in_language(corpora["slavicner"], lang), list(passers_by(data, lang))
        yield f"fame, {lang}", [unequal_fame(people, others, chance) for _ in range(count)]


def b_cubed(trial: Trial, found: dict[tuple[str, str], str]) -> tuple[float, float, float]:
    pairs = [(who, found[one.id, "c"]) for who, person in enumerate(trial) for one in person]
    overlap, sizes = Counter(pairs), Counter(entity for _, entity in pairs)
    precision = fmean(overlap[pair] / sizes[pair[1]] for pair in pairs)
    recall = fmean(overlap[pair] / len(trial[pair[0]]) for pair in pairs)
    return precision, recall, 2 * precision * recall / (precision + recall)


def scores(binary: Path, dataflow: object, name: str, group: list[Trial]) -> list[float]:
    """Mean precision, recall and F1, in percent."""
    results = []
    with tempfile.TemporaryDirectory() as folder:
        feed, table = Path(folder, "feed.jsonl"), Path(folder, "clusters.tsv")
        for trial in group:
            write_jsonl(feed, (article.renamed(name) for person in trial for article in person))
            output_of([binary, "batch", feed, "--dataflow", dataflow, "--clusters", table])
            results.append(b_cubed(trial, read_table(table)))
    return [100 * fmean(column) for column in zip(*results, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--dataflow", default="news")
    parser.add_argument("--name", default=NAME, help="the name that all are given")
    parser.add_argument("--trials", type=int, default=10)
    args = parser.parse_args()
    rows = []
    with tempfile.NamedTemporaryFile("w", suffix=".toml") as blind:
        print("[context]\nenabled = false", file=blind, flush=True)
        for label, group in trials(args.data, args.trials):
            without = scores(args.binary, blind.name, args.name, group)[-1]
            figures = [without, *scores(args.binary, args.dataflow, args.name, group)]
            rows.append([label, *(f"{figure:.1f}" for figure in figures)])
    print(markdown_table(["trials", "B³ without context", "precision", "recall", "B³"], rows))


if __name__ == "__main__":
    main()
