"""Turns all labelled text into numbered units, once, so that training spends its time on the network.

usage: examples.py DATA WORK
"""

import gc
import pickle
import random
import sys
from array import array
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import regex
from coined import coin
from convention import Sources, labelled
from corpora import LOC, ORG, PER, TYPES, Sentence, Span, read_conll
from generated import Generator
from lists import clubs, listed_names
from tags import IGNORE, TAGS, in_units
from units import GAP, LINE, MOST_PIECES, NGRAMS, Reader, Unit, may_be_name
from votes import Doubt

MOST_LISTED = 8000
GENERATED_SHARE, FEWEST_GENERATED = 0.2, 2000
TWEETS = ("btc/en", "wnut17/en", "parstwiner/fa", "smartdata/de")
PROCLITICS = {"ar": "ووولب", "he": "ווללבש"}

# Units, names, and stretches in doubt, each with IGNORE or the number of its chances in place of a type.
Example = tuple[list[int], list[Span], list[Span]]


@dataclass
class Examples:
    numbers: dict[Unit, int] = field(default_factory=lambda: {("", LINE): 0, ("", GAP): 1})
    # For each unit: its first, last and lower-case subword, its subwords, its n-grams.
    rows: "array[int]" = field(default_factory=lambda: array("i"))
    flags: "array[int]" = field(default_factory=lambda: array("q"))
    candidates: bytearray = field(default_factory=bytearray)
    # The chance of each tag, for each unit in doubt. The first rows stand for the tags themselves.
    chances: "array[float]" = field(
        default_factory=lambda: array("f", (m == n for m in range(TAGS) for n in range(TAGS)))
    )
    train: dict[str, list[Example]] = field(default_factory=dict)
    generated: dict[str, list[Example]] = field(default_factory=dict)  # By language.
    dev: dict[str, list[Example]] = field(default_factory=dict)
    # To swap into sentences, by language and type.
    names: dict[tuple[str, int], list[list[int]]] = field(default_factory=dict)
    coined: dict[tuple[str, int], list[list[int]]] = field(default_factory=dict)

    def encode(self, reader: Reader, text: str, names: list[Span], unsure: list[Doubt]) -> Example:
        found = list(reader.units(text))
        bounds, doubts = [(start, end) for _, start, end in found], []
        for start, end, chances in in_units(bounds, unsure):
            doubts.append((start, end, len(self.chances) // TAGS if chances else IGNORE))
            self.chances.extend(chances)
        units = [self.numbers.setdefault(unit, len(self.numbers)) for unit, _, _ in found]
        return units, in_units(bounds, names), doubts

    def encode_names(self, reader: Reader, language: str, names: list[str]) -> list[list[int]]:
        if proclitics := PROCLITICS.get(language):
            joined = (random.choice(proclitics) + name for name in names[::4])
            names = names + [name.replace("لال", "لل", 1) for name in joined]
        # The first unit of a name that stands within an unspaced text must not follow a space.
        lead = "。" if language in ("zh", "ja", "th") else ""
        encoded = (self.encode(reader, lead + name, [], [])[0][len(lead) :] for name in names)
        return list(filter(None, encoded))

    def describe(self, reader: Reader) -> None:
        for unit in list(self.numbers)[len(self.flags) :]:
            first, last, lowered, pieces, ngrams, flags = reader.features(unit)
            self.rows.extend([first, last, lowered, *pieces, *[-1] * (MOST_PIECES - len(pieces))])
            self.rows.extend(ngrams + [0] * (NGRAMS - len(ngrams)))
            self.flags.append(flags)
            self.candidates.append(may_be_name(unit))


def add_generated(examples: Examples, reader: Reader, data: Path, sources: Sources) -> None:
    sure = defaultdict[str, list[Sentence]](list)
    for source, rows in sources.items():
        if source not in TWEETS:
            sure[source[-2:]] += [sentence for sentence, unsure in rows if not unsure]
    listed, club_names = listed_names(data), clubs(data)
    brands = [
        name
        for name in listed["en", "ORG"] + listed["und", "ORG"]
        if regex.fullmatch(r"[A-Z][A-Za-z]{2,}", name)
    ]
    brands += coin(reader, brands, "en", ORG, len(brands))
    for language, sentences in sure.items():
        names = {kind: set[str]() for kind in (PER, ORG, LOC)}
        for sentence in sentences:
            for start, end, kind in sentence.spans:
                names[kind].add(sentence.text[start:end])
        pools = {}
        for kind, seen in names.items():
            more = plain(listed.get((language, TYPES[kind]), []), max(len(seen), 2000))
            known = plain(sorted(name for name in seen if not name.islower()), len(seen)) + more
            coined = coin(reader, known, language, kind, min(len(known) // 2, MOST_LISTED))
            examples.coined[language, kind] = examples.encode_names(reader, language, coined)
            pools[kind] = known + coined
        generator = Generator(language, sentences, pools, brands, club_names)
        made = generator.examples(max(FEWEST_GENERATED, int(GENERATED_SHARE * len(sentences))))
        examples.generated[language] = [examples.encode(reader, s.text, s.spans, []) for s in made]


def plain(names: list[str], most: int) -> list[str]:
    kept = [name for name in names if not regex.search(r"[\d,:]", name) and 1 < len(name) < 50]
    return random.sample(kept, min(len(kept), most))


def lineage_names(data: Path) -> list[str]:
    """Arabic names with a father's and a grandfather's, which the Gulf's papers use and the corpora lack."""
    people = [
        s.text[a:b].split()
        for s in read_conll(data, "newsfane/ar", "train")
        for a, b, kind in s.spans
        if kind == PER
    ]
    native = [
        words
        for words in people
        if words[-1].startswith("ال") and len(words) > 1 and words[0][0] not in "ولب"
    ]
    given = [" ".join(words[:2]) if words[0] == "عبد" else words[0] for words in native]
    given += [name.replace(" ", "") for name in given]
    families = (
        [words[-1] for words in native]
        + [f"آل {name}" for name in given[::8]]
        + [""] * (len(native) // 4)
    )
    return [
        " ".join(
            [
                " بن ".join(random.choices(given, k=random.choice([1, 2, 2, 3]))),
                random.choice(families),
            ]
        )
        for _ in range(MOST_LISTED // 3)
    ]


def add_names(examples: Examples, reader: Reader, data: Path) -> None:
    """Listed names, to swap into sentences."""
    for (language, label), names in listed_names(data).items():
        if label in TYPES:
            chosen = plain(names, MOST_LISTED * (1 if label == "LOC" else 2))
            if (language, label) == ("ar", "PER"):
                chosen += lineage_names(data)
            examples.names[language, TYPES.index(label)] = examples.encode_names(
                reader, language, chosen
            )


def load(path: Path) -> Examples:
    return Examples(**pickle.loads(path.read_bytes()))


def main(data: Path, work: Path) -> None:
    reader, examples = Reader.load(work), Examples()
    sources = labelled(data, work, "train")
    for source, rows in sources.items():
        examples.train[source] = [examples.encode(reader, s.text, s.spans, u) for s, u in rows]
    for source, rows in labelled(data, work, "dev").items():
        if rows:
            examples.dev[source] = [
                examples.encode(reader, s.text, s.spans, []) for s, _ in rows[:400]
            ]
    add_generated(examples, reader, data, sources)
    add_names(examples, reader, data)
    examples.describe(reader)
    (work / "examples.pickle").write_bytes(pickle.dumps(vars(examples)))
    print(
        sum(len(row[0]) for rows in examples.train.values() for row in rows),
        "units,",
        len(examples.flags),
        "distinct",
    )


if __name__ == "__main__":
    random.seed(1)
    gc.disable()
    main(Path(sys.argv[1]), Path(sys.argv[2]))
