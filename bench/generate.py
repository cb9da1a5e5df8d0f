#!/usr/bin/env python3
"""Write a seeded feed whose entities are known: docs.jsonl and gold.tsv.

`news` has Zipf popularity, three scripts, spelling variants, namesakes with topics of their own
and ever more names; a shorter feed is a prefix of a longer one. The other shapes are hard cases.
updates.jsonl holds further articles that each bring a new person, and feed.json the counts.

The names come from lists that the name classifier was trained on, and the texts are stitched
phrases: use these feeds to compare sizes and shapes, and real corpora to judge accuracy.
"""

import argparse
import json
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path

from common import Json, json_line, write_jsonl
from world import LANGUAGES, Entity, World, name_rows

FIRST_DATE = datetime.fromisoformat("2026-01-01T00:00:00Z")
SECONDS_APART = 30
CHAINS = 10
UPDATES = 300
FAMOUS_SHARE = 0.2
SURNAME_AGAIN_SHARE = 0.2

Article = tuple[Json, list[Entity]]
"""A document without its id and date, and the entity of each chain."""


def article(world: World, lang: str, cast: list[Entity]) -> Article:
    """One sentence a mention, in the words of the entity's own topic."""
    sentences: list[str] = []
    chains, start, chance = [], 0, world.random.random
    for number, entity in enumerate(cast):
        names = [world.spell(entity, lang)]
        if entity.type == "PER" and chance() < SURNAME_AGAIN_SHARE:
            names.append(names[0].rpartition(" ")[2])
        mentions, phrases = [], entity.topic[lang]
        for name in names:
            mentions.append({"start": start, "end": start + len(name)})
            sentences.append(f"{name} {phrases[int(chance() * len(phrases))]}.\n")
            start += len(sentences[-1])
        chains.append({"id": f"c{number}", "type": entity.type, "mentions": mentions})
    return {"lang": lang, "text": "".join(sentences), "chains": chains}, cast


def news_casts(world: World) -> Iterator[list[Entity]]:
    """An article names its topic's regulars, a few of the famous and a few newcomers."""
    regulars: list[list[Entity]] = [[] for _ in world.topics]
    chance = world.random.random
    while True:
        index = world.zipf(len(world.topics))
        known, cast = regulars[index], dict[int, Entity]()
        size = world.random.randint(CHAINS // 2, CHAINS + CHAINS // 2)
        # Heaps' law: a topic's names grow as the 0.6th power of its mentions.
        newcomer_share = (1 + len(known) / 10) ** (-2 / 3)
        while len(cast) < size:
            if world.entities and chance() < FAMOUS_SHARE:
                entity = world.entities[world.zipf(len(world.entities))]
            elif chance() < newcomer_share:
                entity = world.new_entity(world.topics[index])
                known.append(entity)
            else:
                entity = known[world.zipf(len(known))]
            cast[entity.id] = entity
        yield list(cast.values())


def in_any_language(world: World, casts: Iterable[list[Entity]]) -> Iterator[Article]:
    return (article(world, world.random.choice(LANGUAGES), cast) for cast in casts)


def in_english(world: World, kind: str, names: list[str]) -> Iterator[Article]:
    for start in range(0, len(names), CHAINS):
        topic, group = world.random.choice(world.topics), names[start : start + CHAINS]
        yield article(world, "en", [world.add(kind, ({"en": [name]},), topic) for name in group])


def news(world: World, size: int) -> Iterator[Article]:
    return in_any_language(world, islice(news_casts(world), size))


def hub(world: World, size: int) -> Iterator[Article]:
    star = world.new_person(world.topics[0])
    casts = islice(news_casts(world), size)
    return in_any_language(world, (cast if star in cast else [star, *cast] for cast in casts))


def mohammeds(world: World, size: int) -> Iterator[Article]:
    surnames = world.random.sample(list(world.words), size)
    return in_english(world, "PER", [f"Mohammed {surname}" for surname in surnames])


def ministries(world: World, size: int) -> Iterator[Article]:
    real = (english for _, english in name_rows(world.names / "ror/ja-en.tsv", "ORG"))
    after_of = (name.partition(" of ")[2].split() for name in real)
    fields = sorted({word for words in after_of for word in words if word.istitle()})
    names: dict[str, None] = {}
    while len(names) < size:
        names["Ministry of {} and {}".format(*sorted(world.random.sample(fields, 2)))] = None
    return in_english(world, "ORG", list(names))


def copies(world: World, size: int) -> Iterator[Article]:
    story = next(news(world, 1))
    return (story for _ in range(size))


def roster(world: World, size: int) -> Iterator[Article]:
    yield article(world, "en", [world.new_person(world.topics[0]) for _ in range(size)])


SHAPES: dict[str, tuple[Callable[[World, int], Iterator[Article]], int, str]] = {
    "news": (news, 10_000, "{:,} ordinary articles"),
    "hub": (hub, 10_000, "one name in each of {:,} articles"),
    "mohammeds": (mohammeds, 100_000, "{:,} people called Mohammed Something"),
    "ministries": (ministries, 50_000, '{:,} organisations starting "Ministry of"'),
    "copies": (copies, 10_000, "one story copied {:,} times"),
    "roster": (roster, 5_000, "a roster of {:,} names"),
    "deletion": (news, 10_000, "{:,} articles added, then all deleted"),
}


def stamped(document: Json, number: int) -> Json:
    date = FIRST_DATE + timedelta(seconds=number * SECONDS_APART)
    return {"id": f"d{number}", "date": date.isoformat()} | document


def updates(world: World, first: int) -> Iterator[Json]:
    for number in range(first, first + UPDATES):
        picks = [world.entities[world.zipf(len(world.entities))] for _ in range(CHAINS - 1)]
        known = {entity.id: entity for entity in picks}
        cast = [world.new_person(picks[0].topic), *known.values()]
        yield stamped(next(in_any_language(world, [cast]))[0], number)


def write_corpus(world: World, shape: str, size: int, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    deleted, lines, chains = shape == "deletion", 0, 0
    with (
        (folder / "docs.jsonl").open("wb") as docs,
        (folder / "gold.tsv").open("w") as gold,
    ):
        gold.write("doc\tchain\tentity\ttype\n")
        for document, cast in SHAPES[shape][0](world, size):
            docs.write(json_line(stamped(document, lines)))
            rows = [f"d{lines}\tc{n}\tg{each.id}\t{each.type}\n" for n, each in enumerate(cast)]
            gold.write("" if deleted else "".join(rows))
            lines, chains = lines + 1, chains + len(cast)
        if deleted:
            docs.writelines(json_line({"id": f"d{n}", "delete": True}) for n in range(size))
            lines += size
    counts = {"lines": lines, "chains": chains, "entities": len(world.entities)}
    write_jsonl(folder / "updates.jsonl", updates(world, lines))
    # Written last, so that it marks a whole corpus.
    (folder / "feed.json").write_text(json.dumps(counts))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the data folder, with names/ and parallel/")
    parser.add_argument("out", type=Path, help="the corpus folder to write")
    parser.add_argument("--shape", choices=SHAPES, default="news")
    parser.add_argument("--size", type=int, help="articles or names, as the shape counts")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    size = args.size or SHAPES[args.shape][1]
    write_corpus(World(args.data, args.seed), args.shape, size, args.out)


if __name__ == "__main__":
    main()
