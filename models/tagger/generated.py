"""Examples of what feeds hold and corpora lack: headlines, datelines, credits, odd names and damage.

Most are a labelled sentence, changed. `patterns.tsv` has whole sentences, with a {SLOT} for a name,
words to choose from as <one|other>, and [an organisation's name] that is made of such parts.
"""

import random
import string
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

import regex
from corpora import LOC, ORG, PER, UNSPACED, Sentence

# A sentence as a list of its stretches, each with the type of name that it is.
Parts = list[tuple[str, int | None]]

MONTHS = ["Jan", "Feb", "March", "April", "May", "June", "July", "Aug", "Sept", "Oct", "Nov", "Dec"]
HONOURS = [
    "OBE",
    "MBE",
    "CBE",
    "KBE",
    "QC",
    "KC",
    "MP",
    "MEP",
    "PhD",
    "MD",
    "DSc",
    "FRS",
    "RN",
    "Esq",
]


def split(sentence: Sentence) -> Parts:
    parts: Parts = []
    done = 0
    for start, end, kind in sentence.spans:
        parts += [(sentence.text[done:start], None), (sentence.text[start:end], kind)]
        done = end
    return [*parts, (sentence.text[done:], None)]


def join(parts: Parts) -> Sentence:
    text, spans = "", []
    for part, kind in parts:
        if kind is not None and part:
            spans.append((len(text), len(text) + len(part), kind))
        text += part
    return Sentence(text, spans)


def letters(least: int, most: int) -> str:
    return "".join(random.choices(string.ascii_uppercase, k=random.randint(least, most)))


def title_case(text: str) -> str:
    pattern = random.choice([r"\w", r"(?<![\w'’])\w", r"(?<!\S)\w(?=\w{3})"])
    return str(regex.sub(pattern, lambda letter: letter[0].upper()[0], text))


class Generator:
    """For one language, with the names and the labelled sentences that it has."""

    def __init__(
        self,
        language: str,
        sentences: list[Sentence],
        names: dict[int, list[str]],
        brands: list[str],
        clubs: set[str],
    ) -> None:
        self.language, self.sentences, self.names, self.clubs = language, sentences, names, clubs
        self.words = {
            kind: [name for name in listed if " " not in name] or listed
            for kind, listed in names.items()
        }
        self.brands = brands
        # What follows the town in the names of many clubs.
        endings = Counter(name.split()[1] for name in clubs if name.count(" ") == 1)
        self.club_endings = sorted(word for word in endings.elements() if endings[word] >= 10)
        self.acronyms = [name for name in brands if name.isupper() and len(name) == 3]
        self.is_cased = sum(s.text != s.text.lower() for s in sentences) > 0.7 * len(sentences)
        self.having = defaultdict[int | None, list[Sentence]](list)
        for sentence in sentences:
            kinds: set[int | None] = {kind for _, _, kind in sentence.spans}
            for kind in kinds or {None}:
                self.having[kind].append(sentence)
        self.short = [s for s in sentences if len(s.text) < 110] or sentences
        self.of_clubs = [
            s for s in self.having[ORG] if any(s.text[a:b] in clubs for a, b, _ in s.spans)
        ]
        rows = Path(__file__).with_name("patterns.tsv").read_text(encoding="utf-8").splitlines()
        self.patterns = [row[3:] for row in rows if row.startswith(language)]

    def examples(self, count: int) -> list[Sentence]:
        spaced = self.language not in UNSPACED
        shares: dict[Callable[[], Parts], float] = {
            self.pattern: 1.3 * len(self.patterns) ** 0.5,
            self.headline: 7 * self.is_cased,
            self.heading: 2 * spaced * bool(self.having[None]),
            self.dateline: 2,
            self.sign_off: 0.7,
            self.club_by_town: min(2, len(self.of_clubs) / 30),
            self.brand: 3,
            self.partners: 1.5,
            self.couple: 1.5 * (self.language == "en"),
            self.odd_person: 3 * self.is_cased,
            self.damaged: 4 * self.is_cased,
        }
        return [
            join(make()) for make in random.choices(list(shares), list(shares.values()), k=count)
        ]

    def slot(self, name: str) -> tuple[str, int | None]:
        person, town = random.choice(self.names[PER]), random.choice(self.words[LOC])
        brand = random.choice(random.choice([self.words[ORG], self.brands]))
        initials = random.choice([letters(3, 3), random.choice(self.acronyms)])
        club = f"{town} {random.choice(self.club_endings)}"
        slots: dict[str, tuple[str, int | None]] = {
            "PER": (person, PER),
            "ORG": (random.choice(self.names[ORG]), ORG),
            "LOC": (town, LOC),
            "SURNAME": (person.split()[-1], PER),
            "STREET": (
                person + random.choice([" Street", " Avenue"]) * (self.language == "en"),
                LOC,
            ),
            "TOWN": (random.choice([town, town, club if self.language == "en" else town]), ORG),
            "BRAND": (brand, ORG),
            "FIRM": (random.choice([brand, person.split()[-1], town]), ORG),
            # Some agencies write their initials in lower case.
            "OUTLET": (random.choice([brand, letters(2, 4), initials.lower()]), ORG),
            "N": (str(random.randint(0, 5)), None),
        }
        return slots[name]

    def fill(self, pattern: str) -> Parts:
        parts: Parts = []
        pattern = regex.sub(r"<(.*?)>", lambda ways: random.choice(ways[1].split("|")), pattern)
        for body, name, text in regex.findall(r"\[(.*?)\]|\{(\w+)\}|([^[{]+)", pattern):
            if body:
                parts.append((join(self.fill(body)).text, ORG))
            else:
                parts.append(self.slot(name) if name else (text, None))
        return parts

    def pattern(self) -> Parts:
        return self.fill(random.choice(self.patterns))

    def headline(self) -> Parts:
        sentence = random.choice(self.short)
        parts = split(Sentence(title_case(sentence.text).rstrip(". "), sentence.spans))
        if random.random() < 0.5:
            # Headlines call people and firms by one word, which may be any.
            slots: dict[int | None, str] = {PER: "SURNAME", ORG: "BRAND", LOC: "LOC"}
            parts = [self.slot(slots[k]) if k in slots else (t, k) for t, k in parts]
        return [("\n", None), *parts, ("\n", None)]

    def heading(self) -> Parts:
        """A few ordinary words on a line, as in a menu or over a paragraph."""
        words = regex.findall(r"(?<= )[^\W\d\p{Lu}]+(?= )", random.choice(self.having[None]).text)
        start = random.randrange(len(words) + 1)
        line = " ".join(words[start : start + random.randint(1, 4)])
        line = random.choice([line.capitalize(), line.title(), line.upper()])
        return [(f"\n{line}" + random.choice(["\n", "\n", ":\n", " |\n"]), None)]

    def dateline(self) -> Parts:
        place = random.choice(random.choice([self.words[LOC], self.names[LOC]]))
        day = random.randint(1, 28)
        date = (
            f"{random.choice(MONTHS)} {day}" if self.language == "en" else f"{day}.{day % 12 + 1}"
        )
        rest = random.choice(["", "", ", {LOC}", f", {date}", f", {date}"])
        rest += random.choice(["", " ({OUTLET})", " ({OUTLET})"])
        rest += random.choice([" - ", " — ", "—", ": ", " -- "])
        opening: Parts = [("\n", None), (random.choice([place, place.upper()]), LOC)]
        return opening + self.fill(rest) + split(random.choice(self.short))

    def sign_off(self) -> Parts:
        """The agencies that an article is made from."""
        outlets = random.choice([", ", ", ", "/"]).join(["{OUTLET}"] * random.randint(1, 4))
        credit = random.choice([" ", "\n"]) + f"({outlets})\n"
        return split(random.choice(self.short)) + self.fill(credit)

    def club_by_town(self) -> Parts:
        parts = split(random.choice(self.of_clubs))
        return [self.slot("TOWN") if k == ORG and t in self.clubs else (t, k) for t, k in parts]

    def brand(self) -> Parts:
        """Only its sentence can say that an unknown word is a firm."""
        parts = split(random.choice(self.having[ORG]))
        slot = random.choice(["BRAND", "BRAND", "BRAND", "FIRM"])
        return [self.slot(slot) if k == ORG and " " not in t else (t, k) for t, k in parts]

    def partners(self) -> Parts:
        parts = split(random.choice(self.having[ORG]))
        at = random.choice([n for n, (_, kind) in enumerate(parts) if kind == ORG])
        between = random.choice(["/", "/", "-", ", "] + [" and "] * 3 * (self.language == "en"))
        partner = self.slot(random.choice(["ORG", "OUTLET"]))
        return [*parts[: at + 1], (between, None), partner, *parts[at + 1 :]]

    def around_person(self) -> tuple[Parts, list[str], Parts]:
        parts = split(random.choice(self.having[PER]))
        at = random.choice([n for n, (_, kind) in enumerate(parts) if kind == PER])
        words = parts[at][0].split()
        while len(words) < 2:
            words = random.choice(self.names[PER]).split()
        return parts[:at], words, parts[at + 1 :]

    def couple(self) -> Parts:
        """Two people, whose surname stands once."""
        before, words, after = self.around_person()
        partner = random.choice(
            [name for name in random.choices(self.names[PER], k=9) if " " in name] or words
        )
        return [*before, (partner.split()[0], PER), (" and ", None), (" ".join(words), PER), *after]

    def odd_person(self) -> Parts:
        before, (*given, surname), after = self.around_person()
        first, marks = " ".join(given), random.choice(['""', "''", "“”", "‘’", "«»", "()"])
        initials = [word[0] for word in [*given, random.choice(self.names[PER])][:2]]
        short = random.choice(
            [".".join(initials) + ".", ". ".join(initials) + ".", "".join(initials)]
        )
        nickname = random.choice(self.names[PER]).split()[0]
        if self.language == "en" and random.random() < 0.5:
            noun = random.choice(random.choice(self.sentences).text.split())
            nickname = random.choice(["The ", "Big ", ""]) + noun.strip(".,").capitalize()
        name = random.choice(
            [
                f"{short} {surname}",
                f"{surname} {short}",
                f"{first} {marks[0]}{nickname}{marks[1]} {surname}",
                f"{first} {surname.upper()}",
                f"{first} {surname}",
            ]
        )
        if name == f"{first} {surname}" and self.language == "en":
            honours = [
                random.choice([*HONOURS, letters(3, 4)]) for _ in range(random.randint(1, 2))
            ]
            after = [(" " + " ".join(honours), None), *after]
        return [*before, (name, PER), *after]

    def damaged(self) -> Parts:
        before, words, after = self.around_person()
        name, way = " ".join(words), random.randrange(5)
        if way == 0:
            # A lost line break glues the next sentence on.
            return [*before, (name, PER), *split(random.choice(self.short))]
        if way == 1:
            # The capital that opens an article is often a line of its own.
            return [("\n", None), (name[0] + random.choice(" \n") + name[1:], PER), *after]
        if way == 2 and before[-1][0].endswith(" "):
            cut = random.randrange(1, len(words))
            name = " ".join(words[:cut]) + "\n" + " ".join(words[cut:])
            return [*before, (name, PER), *after]
        # A wrong encoding loses the letters that ASCII lacks.
        lost = regex.compile(r"\B[À-ž]" if regex.search("[À-ž]", name) else r"\B[ou]\B")
        return [(lost.sub("\ufffd", text), kind) for text, kind in [*before, (name, PER), *after]]
