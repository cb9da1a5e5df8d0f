#!/usr/bin/env python3
"""Measure known entities: parting namesakes, alerts on a raw feed, and the cost of many."""

import argparse
import csv
import gzip
import json
import random
import re
import resource
import tempfile
from pathlib import Path
from statistics import fmean, median

from common import Json, LiveRun, json_line, markdown_table, output_of, write_jsonl
from namesakes import NAME, Person, people_of

PINNED = 2
LEAST_ARTICLES = 6
MOST_ARTICLES = 30
SYLLABLES = [onset + vowel for onset in "bdfgklmnprstvz" for vowel in "aeiou"]


def events_of(binary: Path, lines: list[Json], *flags: str) -> list[Json]:
    with tempfile.NamedTemporaryFile() as feed:
        write_jsonl(Path(feed.name), lines)
        output = output_of([binary, "run", "--workers", 1, *flags, feed.name])
    return [json.loads(line) for line in output.splitlines()]


def known_ids(events: list[Json]) -> dict[str, str | None]:
    """By document, for feeds with one chain in each."""
    entity_of = {it["doc"]: it["entity"] for it in events if it["event"] == "assign"}
    known = {it["entity"]: it.get("known") for it in events if it["event"] == "entity"}
    return {doc: known[entity] for doc, entity in entity_of.items()}


def draw(people: list[Person], count: int, chance: random.Random) -> list[Person]:
    """People who share no document."""
    drawn: list[Person] = []
    taken: set[str] = set()
    for person in chance.sample(people, len(people)):
        documents = {article.id for article in person}
        if len(drawn) < count and not documents & taken:
            taken |= documents
            drawn.append(chance.sample(person, min(len(person), MOST_ARTICLES)))
    return drawn


def subjects(person: Person) -> set[str]:
    """A corpus that has subjects gives them as the first part of an id."""
    return {article.id.split("/")[0] for article in person}


def trial(binary: Path, pinned: list[Person], stranger: Person) -> tuple[float, bool]:
    """The share of later chains that go right, and whether most of the stranger's stay outside."""
    lines: list[Json] = []
    for number, person in enumerate(pinned):
        chains = [{"doc": article.id, "chain": "c"} for article in person[:PINNED]]
        lines.append({"id": f"k{number}", "known": {"type": "PER", "name": NAME, "chains": chains}})
    lines += [article.renamed(NAME) for person in [*pinned, stranger] for article in person]
    found = known_ids(events_of(binary, lines))
    later = [(it.id, f"k{at}") for at, person in enumerate(pinned) for it in person[PINNED:]]
    outside = sum(found[article.id] is None for article in stranger)
    return fmean(found[doc] == known for doc, known in later), 2 * outside > len(stranger)


def namesakes(binary: Path, corpus: Path, trials: int) -> list[str]:
    people = [person for person in people_of(corpus) if len(person) >= LEAST_ARTICLES]
    cells = [corpus.name]
    for count, strangers, part in [(2, 0, 0), (8, 0, 0), (2, 1, 1)]:
        scores = []
        for seed in range(trials):
            chance = random.Random(seed)
            drawn = draw(people, count, chance)
            taken = set().union(*map(subjects, drawn))
            others = [person for person in people if not subjects(person) & taken]
            if not strangers or others:
                stranger = draw(others, 1, chance)[0] if strangers else []
                scores.append(trial(binary, drawn, stranger)[part])
        cells.append(f"{100 * fmean(scores):.1f}" if scores else "")
    return cells


def alerts(binary: Path, raw: Path) -> list[list[str]]:
    """Each person's articles are those that a text search for the local spelling finds."""
    lines = gzip.decompress((raw / "saudi.jsonl.gz").read_bytes()).splitlines()
    articles = [json.loads(line) for line in lines]
    table = (raw / "saudi-watch.tsv").read_text(encoding="utf-8").splitlines()
    people = list(csv.DictReader(table, delimiter="\t"))
    texts = {it["id"]: it.get("title", "") + "\n" + it["text"] for it in articles}
    tagged = output_of([binary, "annotate", "--names-only", raw / "saudi.jsonl.gz"])
    documents = [json.loads(line) for line in tagged.splitlines()]
    hits = {
        row["id"]: {
            doc: m[0] for doc, text in texts.items() if (m := re.search(row["pattern"], text))
        }
        for row in people
    }
    rows = []
    for label in ["Latin names", "with an Arabic spelling"]:
        known = []
        for row in people:
            spellings = sorted(hits[row["id"]].values())
            usual = [max(spellings, key=spellings.count)] if label != "Latin names" else []
            entity = {"type": "PER", "name": row["name"], "names": usual, "watch": True}
            known.append({"id": row["id"], "known": entity})
        raised = events_of(binary, known + documents, "--format", "alerts")
        scores = []
        for watch, wanted in hits.items():
            found = {alert["doc"] for alert in raised if alert["watch"] == watch}
            scores.append(round(200 * len(found & wanted.keys()) / (len(found) + len(wanted))))
        rows.append([label, f"{fmean(scores):.1f}", " ".join(map(str, scores))])
    return rows


def invented_name(chance: random.Random) -> str:
    words = ("".join(chance.choices(SYLLABLES, k=length)).title() for length in (3, 4))
    return " ".join(words)


def cost(binary: Path, feed: Path, count: int) -> list[list[str]]:
    chance = random.Random(1)
    lines = len(feed.read_bytes().splitlines())
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        dataflow = Path(folder, "known.toml")
        dataflow.write_text("[knowledge]\nknown = 'known.tsv'\n")
        for size in [0, count]:
            names = (f"Q{number}\t{invented_name(chance)}\tPER\n" for number in range(size))
            Path(folder, "known.tsv").write_text("id\tname\ttype\n" + "".join(names))
            command = [binary, "run", "--dataflow", dataflow]
            load, whole = (cpu_seconds([*command, source]) for source in ["/dev/null", feed])
            run = LiveRun(command, feed, lines)
            waits: list[list[float]] = [[], [], []]
            for number in range(50):
                name = invented_name(chance)
                chain = {"id": "c", "type": "PER", "mentions": [{"text": name}]}
                sent: list[Json] = [
                    {"id": f"d{number}", "text": name, "chains": [chain]},
                    {"id": "k", "known": {"type": "PER", "name": name}},
                    {"id": "k", "delete": True},
                ]
                for times, line in zip(waits, sent, strict=True):
                    times.append(run.send(json_line(line)))
            peak = f"{run.peak_bytes() / 1e6:.0f}"
            run.close()
            medians = [f"{1000 * median(times):.2f}" for times in waits]
            rows.append([str(size), f"{load:.2f}", f"{whole - load:.2f}", peak, *medians])
    return rows


def cpu_seconds(command: list[object]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output_of(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["namesakes", "alerts", "cost"])
    parser.add_argument("data", type=Path, nargs="+", help="gold corpora; the raw folder; a feed")
    parser.add_argument("--binary", type=Path, default=Path("target/release/coreflow"))
    parser.add_argument("--trials", type=int, default=50)
    parser.add_argument("--entities", type=int, default=500_000)
    args = parser.parse_args()
    if args.part == "namesakes":
        header = ["corpus", "two people", "eight people", "stranger outside"]
        rows = [namesakes(args.binary, corpus, args.trials) for corpus in args.data]
    elif args.part == "alerts":
        header, rows = ["known by", "mean F1", "each person"], alerts(args.binary, args.data[0])
    else:
        header = ["entities", "load, CPU s", "feed, CPU s", "MB", "article, ms", "add", "delete"]
        rows = cost(args.binary, args.data[0], args.entities)
    print(markdown_table(header, rows))


if __name__ == "__main__":
    main()
