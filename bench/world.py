"""Invented people and organisations, made from the training name lists and texts."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from common import read_jsonl

# Repeats set the shares. Languages in Latin letters write names as English does.
LANGUAGES = ("en", "en", "en", "en", "ar", "ar", "ru", "ru", "de", "pl")
TRANSLITERATED = ("ar", "ru")
RUSSIAN_ENDINGS = ("а", "у", "ом", "е")
RUSSIAN_HARD_CONSONANTS = "бвгдзклмнпрстфх"
NAMED_AFTER_SOMEONE = (
    {"en": "{} Foundation", "ar": "مؤسسة {}", "ru": "Фонд {}"},
    {"en": "{} Institute", "ar": "معهد {}", "ru": "Институт {}"},
    {"en": "{} University", "ar": "جامعة {}", "ru": "Университет {}"},
    {"en": "{} Bank", "ar": "بنك {}", "ru": "Банк {}"},
    {"en": "{} Group", "ar": "مجموعة {}", "ru": "Группа {}"},
    {"en": "{} Museum", "ar": "متحف {}", "ru": "Музей {}"},
)
SON_OF = {"en": " bin ", "ar": " بن ", "ru": " бен "}
DYNASTY_NAMES = 12
PHRASE_WORDS = 5
PERSON_SHARE = 0.6
NAMESAKE_SHARE = 0.03
VARIANT_SHARE = 0.15

Spellings = dict[str, list[str]]
"""By language, the usual spelling first. English stands in for a missing language."""

Topic = dict[str, list[str]]
"""By language, the phrases of one real article."""


@dataclass(slots=True)
class Entity:
    id: int
    type: str
    parts: tuple[Spellings, ...]
    topic: Topic
    pattern: dict[str, str] | None = None
    lineage: bool = False
    """Whether the parts are a man's, his father's and his grandfather's names."""


def name_rows(path: Path, kind: str) -> Iterator[tuple[str, str]]:
    """The pairs of one type in a name list, as (name, English name)."""
    for row in path.read_text(encoding="utf-8").split("\n")[1:]:
        cells = row.split("\t")
        if cells[-1] == kind:
            yield cells[0], cells[1]


def read_words(names: Path) -> dict[str, Spellings]:
    """Words of people's names by their English spelling, in the scripts that list them."""
    words: dict[str, Spellings] = {}
    for lang in TRANSLITERATED:
        for word, english in name_rows(names / f"netranslit-tokens/{lang}-en.tsv", "PER"):
            if english.isalpha() and word.isalpha() and len(english) > 2:
                spellings = words.setdefault(english.title(), {"en": [english.title()]})
                spellings.setdefault(lang, []).append(word.title())
    return words


def add_latin_variants(words: list[Spellings]) -> None:
    """English words that both other scripts write alike are spellings of one name."""
    alike = defaultdict(list)
    for word in words:
        alike[word["ar"][0], word["ru"][0]].append(word["en"][0])
    for word in words:
        group = alike[word["ar"][0], word["ru"][0]]
        word["en"] += [other for other in group if other != word["en"][0]]


def read_organisations(names: Path) -> list[Spellings]:
    found: dict[str, Spellings] = {}
    for source in ("ror", "wikidata-trex"):
        for lang in TRANSLITERATED:
            for name, english in name_rows(names / source / f"{lang}-en.tsv", "ORG"):
                found.setdefault(english, {"en": [english]}).setdefault(lang, []).append(name)
    return list(found.values())


def phrases(text: str) -> list[str]:
    words = [word.strip(".!?") for word in text.split()]
    starts = range(0, max(len(words) - PHRASE_WORDS, 0) + 1, PHRASE_WORDS // 2)
    return [" ".join(words[start : start + PHRASE_WORDS]) for start in starts]


def read_topics(data: Path) -> list[Topic]:
    articles = read_jsonl(data / "parallel/flores200/tuples.jsonl")
    return [{lang: phrases(each["texts"][lang]) for lang in set(LANGUAGES)} for each in articles]


class World:
    """Makes entities on demand, so that the vocabulary of names grows with the feed."""

    def __init__(self, data: Path, seed: int) -> None:
        self.random = random.Random(seed)
        self.topics = read_topics(data)
        self.random.shuffle(self.topics)
        self.names = data / "names"
        self.words = read_words(self.names)
        everywhere = {english: word for english, word in self.words.items() if len(word) == 3}
        self.surnames = list(everywhere.values())
        add_latin_variants(self.surnames)
        # One entry for each real bearer, so that common given names are common here too.
        people = name_rows(self.names / "netranslit-full/he-en.tsv", "PER")
        firsts = (english.split()[0].title() for _, english in people if " " in english)
        self.given_names = [everywhere[first] for first in firsts if first in everywhere]
        self.unused_organisations = read_organisations(self.names)
        self.random.shuffle(self.unused_organisations)
        self.entities: list[Entity] = []
        self.people: list[Entity] = []
        self.lineage_share = 0.0

    def zipf(self, count: int) -> int:
        """An index below `count`, with a chance inversely proportional to its rank."""
        return int((count + 1) ** self.random.random()) - 1

    def add(self, kind: str, parts: tuple[Spellings, ...], topic: Topic) -> Entity:
        self.entities.append(Entity(len(self.entities), kind, parts, topic))
        return self.entities[-1]

    def new_entity(self, topic: Topic) -> Entity:
        is_person = self.random.random() < PERSON_SHARE
        return self.new_person(topic) if is_person else self.new_organisation(topic)

    def new_person(self, topic: Topic) -> Entity:
        if self.lineage_share and self.random.random() < self.lineage_share:
            line = self.random.sample(
                self.given_names[:: len(self.given_names) // DYNASTY_NAMES], 3
            )
            entity = self.add("PER", tuple(line), topic)
            entity.lineage = True
            return entity
        parts: tuple[Spellings, ...] = self._full_name()
        if self.people and self.random.random() < NAMESAKE_SHARE:
            namesake = self.random.choice(self.people)
            parts = parts if namesake.topic is topic else namesake.parts
        self.people.append(self.add("PER", parts, topic))
        return self.people[-1]

    def new_organisation(self, topic: Topic) -> Entity:
        if self.unused_organisations:
            return self.add("ORG", (self.unused_organisations.pop(),), topic)
        entity = self.add("ORG", self._full_name(), topic)
        entity.pattern = self.random.choice(NAMED_AFTER_SOMEONE)
        return entity

    def spell(self, entity: Entity, lang: str) -> str:
        """The entity's name as one article in that language writes it."""
        if self.random.random() >= VARIANT_SHARE:
            words = [(part.get(lang) or part["en"])[0] for part in entity.parts]
        else:
            words = [self.random.choice(part.get(lang) or part["en"]) for part in entity.parts]
            if entity.type == "PER" and lang == "ru":
                ending = self.random.choice(RUSSIAN_ENDINGS)
                words = [word + ending * (word[-1] in RUSSIAN_HARD_CONSONANTS) for word in words]
        if entity.lineage:
            return (SON_OF.get(lang) or SON_OF["en"]).join(words[: self.random.randint(2, 3)])
        name, pattern = " ".join(words), entity.pattern
        return (pattern.get(lang) or pattern["en"]).format(name) if pattern else name

    def _full_name(self) -> tuple[Spellings, Spellings]:
        return self.random.choice(self.given_names), self.random.choice(self.surnames)
