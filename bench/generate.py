#!/usr/bin/env python3
"""Write a seeded feed whose entities are known: docs.jsonl and gold.tsv.

`news` has Zipf popularity, three scripts, spelling variants, namesakes with topics of their own
and ever more names; a shorter feed is a prefix of a longer one. `tagged`, `listed` and `kindred`
are for training the link model. The other shapes are hard cases.
updates.jsonl holds further articles that each bring a new person, and feed.json the counts.

The names come from lists that the name classifier was trained on, and the texts are stitched
phrases: use these feeds to compare sizes and shapes, and real corpora to judge accuracy.
"""

import argparse
import json
import string
from collections import Counter, defaultdict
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
SLIPS = {"none": 84, "surname": 7, "initial": 2, "passer-by": 3, "stray word": 2, "run together": 2}
LINEAGE_SHARE = 0.08
FAMILY = 4
MISSPELT_NAME = "Konstantin Aleksandropoulos"

Listed = dict[tuple[str, str], dict[str, str]]
"""By type and English name, the name in each language."""

Article = tuple[Json, list[Entity]]
"""A document without its id and date, and the entity of each chain."""


def article(world: World, lang: str, cast: list[Entity], noisy: bool = False) -> Article:
    """One sentence a mention, in the words of the entity's own topic."""
    sentences: list[str] = []
    chains, start, chance = [], 0, world.random.random
    for number, entity in enumerate(cast):
        names = [world.spell(entity, lang)]
        if entity.type == "PER" and chance() < SURNAME_AGAIN_SHARE:
            names.append(names[0].rpartition(" ")[2])
        if noisy and entity.type == "PER":
            names, cast[number] = as_tagged(world, lang, names, entity)
        mentions, phrases = [], entity.topic[lang]
        for name in names:
            mentions.append({"start": start, "end": start + len(name)})
            sentences.append(f"{name} {phrases[int(chance() * len(phrases))]}.\n")
            start += len(sentences[-1])
        chains.append({"id": f"c{number}", "type": entity.type, "mentions": mentions})
    return {"lang": lang, "text": "".join(sentences), "chains": chains}, cast


def as_tagged(world: World, lang: str, names: list[str], who: Entity) -> tuple[list[str], Entity]:
    """A person's names as real articles and a tagger give them, and whose they then are."""
    words, pick = names[0].split(), world.random.choice
    slip = world.random.choices(list(SLIPS), list(SLIPS.values()))[0]
    if slip == "run together":
        other = world.spell(pick(world.people[:50]), lang)
        return [f"{names[0]} {other}"], world.add("PER", (), who.topic)
    if slip == "passer-by" and lang == "en":
        return [pick(world.given_names)["en"][0]], world.add("PER", (), who.topic)
    if slip == "stray word":
        stray = pick(pick(who.topic[lang]).split()).title()
        return [pick([f"{stray} {names[0]}", f"{names[0]} {stray}"]), *names[1:]], who
    if slip == "surname" and not who.lineage:
        return [words[-1]], who
    if slip == "initial" and not who.lineage and lang != "ar":
        return [f"{words[0][0]}. {words[-1]}"], who
    return names[:1] if who.lineage else names, who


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
                if not entity.parts:
                    continue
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


def tagged(world: World, size: int) -> Iterator[Article]:
    world.lineage_share = LINEAGE_SHARE
    casts = islice(news_casts(world), size)
    return (article(world, world.random.choice(LANGUAGES), cast, noisy=True) for cast in casts)


def listed_names(world: World) -> Listed:
    found: Listed = {}
    for path in sorted(world.names.glob("wikidata-trex/*-en.tsv")):
        for kind in ("PER", "ORG"):
            for name, english in name_rows(path, kind):
                found.setdefault((kind, english), {"en": english})[path.name[:2]] = name
    return found


def alone(world: World, found: Listed, chosen: Iterable[tuple[str, str]]) -> Iterator[Article]:
    """Real names, each in up to four of its languages, with no text around them."""
    for kind, english in chosen:
        entity, names = world.add(kind, (), world.topics[0]), found[kind, english]
        for lang in world.random.sample(sorted(names), min(len(names), world.random.randint(1, 4))):
            chain = {"id": "c0", "type": kind, "mentions": [{"start": 0, "end": len(names[lang])}]}
            yield {"lang": lang, "text": names[lang], "chains": [chain]}, [entity]


def listed(world: World, size: int) -> Iterator[Article]:
    found = listed_names(world)
    return alone(world, found, world.random.sample(sorted(found), size))


def kindred(world: World, size: int) -> Iterator[Article]:
    """Families of people with one surname, and of bodies whose names have one rarest word."""
    found = listed_names(world)
    uses = Counter((kind, word) for kind, english in found for word in english.split())
    families = defaultdict(list)
    for kind, english in sorted(found):
        shared = [(uses[kind, word], word) for word in english.split() if uses[kind, word] > 1]
        word = english.split()[-1] if kind == "PER" else min(shared, default=(0, english))[1]
        families[kind, word].append((kind, english))
    chosen = [family for family in families.values() if len(family) > 1]
    world.random.shuffle(chosen)
    return alone(world, found, (member for family in chosen[:size] for member in family[:FAMILY]))


def misspellings(world: World, size: int) -> Iterator[Article]:
    names = {MISSPELT_NAME: None}
    while len(names) < size:
        letters = list(MISSPELT_NAME)
        for at in world.random.sample([n for n, it in enumerate(letters) if it.islower()], 2):
            letters[at] = world.random.choice(string.ascii_lowercase)
        names["".join(letters)] = None
    entity = world.add("PER", (), world.topics[0])
    for name in names:
        entity.parts = ({"en": [name]},)
        yield article(world, "en", [entity])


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
    "tagged": (tagged, 1_000, "{:,} articles with short names, lineages and a tagger's slips"),
    "listed": (listed, 4_000, "{:,} entities of the name lists, in several languages"),
    "kindred": (kindred, 1_500, "{:,} families of like-named people and bodies from the lists"),
    "misspellings": (misspellings, 15_000, "{:,} misspellings of one name"),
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
        known = {entity.id: entity for entity in picks if entity.parts}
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
