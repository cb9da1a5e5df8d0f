"""Turns all labelled text into numbered units, once, so that training spends its time on the network.

usage: examples.py DATA WORK gold|taught
"""

import gc
import json
import pickle
import random
import sys
from array import array
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import regex
from corpora import LABELLED, TYPES, Sentence, Span, read_conll
from units import GAP, LINE, MOST_PIECES, NGRAMS, Reader, Unit, may_be_name
from vocabulary import listed_names

PER, ORG, LOC = range(3)
# Corpora disagree on whether a union of states is a place. An entity needs one type in all languages.
UNION_OF_STATES = regex.compile(
    r"(?:EU|UE|EÚ|ЕС|ЄС|ΕΕ)(?:[-:'].*|s)?|(?i:eur[oó]p\w+ [uú]ni\w+|uni\w+ europ\w+|evrop\w+ uni\w+|[еє]вросоюз\w*"
    r"|[еє]вропейс\w+ с[оъ]юз\w*)|\w{0,3}لاتحاد ال[اأ]ور\w+|اتحادیه اروپا|欧盟|歐盟|欧州連合|유럽 ?연합|\w?האיחוד האירופי"
)
MOST_LISTED = 8000
PROCLITICS = {"ar": "ووولب", "he": "ווללבש"}

Example = tuple[
    list[int], list[Span], list[Span]
]  # Units, names, and stretches whose labels are not to be trusted.


@dataclass
class Examples:
    numbers: dict[Unit, int] = field(default_factory=lambda: {("", LINE): 0, ("", GAP): 1})
    # For each unit: its first, last and lower-case subword, its subwords, its n-grams.
    rows: "array[int]" = field(default_factory=lambda: array("i"))
    flags: "array[int]" = field(default_factory=lambda: array("q"))
    candidates: bytearray = field(default_factory=bytearray)
    train: dict[str, list[Example]] = field(default_factory=dict)
    headlines: dict[str, list[Example]] = field(default_factory=dict)
    dev: dict[str, list[Example]] = field(default_factory=dict)
    names: dict[tuple[str, int], list[list[int]]] = field(default_factory=dict)

    def encode(self, reader: Reader, text: str, names: list[Span], unsure: list[Span]) -> Example:
        found = list(reader.units(text))
        starts, ends = [start for _, start, _ in found], [end for _, _, end in found]

        def in_units(spans: list[Span]) -> list[Span]:
            kept: list[Span] = []
            for start, end, kind in spans:
                first, last = (
                    max(bisect_right(ends, start), kept[-1][1] if kept else 0),
                    bisect_left(starts, end),
                )
                if first < last:
                    kept.append((first, last, kind))
            return kept

        numbers = self.numbers
        return (
            [numbers.setdefault(unit, len(numbers)) for unit, _, _ in found],
            in_units(names),
            in_units(unsure),
        )

    def add(
        self, reader: Reader, source: str, sentences: list[tuple[Sentence, list[Span]]]
    ) -> None:
        self.train[source] = [
            self.encode(reader, s.text, s.spans, unsure) for s, unsure in sentences
        ]
        short = [
            (s, unsure) for s, unsure in sentences if len(s.text) < 110 and s.text.upper() != s.text
        ]
        chosen = (
            random.sample(short, min(len(short), 1500))
            if source[-2:] not in ("zh", "ja", "ko", "th")
            else []
        )
        self.headlines[source] = [
            self.encode(reader, headline(s.text), s.spans, unsure) for s, unsure in chosen
        ]

    def describe(self, reader: Reader) -> None:
        for unit in list(self.numbers)[len(self.flags) :]:
            first, last, lowered, pieces, ngrams, flags = reader.features(unit)
            self.rows.extend([first, last, lowered, *pieces, *[-1] * (MOST_PIECES - len(pieces))])
            self.rows.extend(ngrams + [0] * (NGRAMS - len(ngrams)))
            self.flags.append(flags)
            self.candidates.append(may_be_name(unit))


def headline(text: str) -> str:
    """In Title Case or in capitals, without the full stop. Offsets stay."""
    pattern = random.choice([r"\w", r"\b\w", r"(?<!\S)\w(?=\w{3})"])
    return str(regex.sub(pattern, lambda letter: letter[0].upper()[0], text.rstrip(". ")))


def reconcile(corpus: str, sentence: Sentence, places: set[str]) -> Sentence:
    """Gives the corpora one convention: a state is a place, even where it acts, and a name has no apostrophe suffix."""
    spans = []
    for start, end, kind in sentence.spans:
        name = sentence.text[start:end]
        if corpus.endswith("tr") and (suffix := regex.search(r"['’]\p{Ll}+$", name)):
            end -= len(suffix[0])
        if kind != PER and UNION_OF_STATES.fullmatch(name):
            kind = ORG
        elif kind == ORG and corpus in ("ancora/es", "wojood-sample/ar") and name in places:
            kind = ORG if sentence.text[:start].lower().endswith(("el ", "al ")) else LOC
        spans.append((start, end, kind))
    return Sentence(sentence.text, spans)


def add_gold(examples: Examples, reader: Reader, data: Path) -> None:
    for corpus in LABELLED:
        sentences = read_conll(data, corpus, "train")
        kinds = defaultdict[str, Counter[int]](Counter)
        for sentence in sentences:
            for start, end, kind in sentence.spans:
                kinds[sentence.text[start:end]][kind] += 1
        places = {name for name, seen in kinds.items() if seen[LOC] * 4 >= seen[ORG]}
        examples.add(reader, corpus, [(reconcile(corpus, s, places), []) for s in sentences])
        dev = [reconcile(corpus, s, places) for s in read_conll(data, corpus, "dev")[:500]]
        examples.dev[corpus] = [examples.encode(reader, s.text, s.spans, []) for s in dev]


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
            plain = [name for name in names if not regex.search(r"[\d,:]", name) and len(name) < 50]
            chosen = random.sample(
                plain, min(len(plain), MOST_LISTED * (2 if label == "PER" else 1))
            )
            if (language, label) == ("ar", "PER"):
                chosen += lineage_names(data)
            if label == "PER" and language in ("ru", "uk", "bg", "en"):
                chosen += [with_initials(name) for name in chosen[::12]]
            if proclitics := PROCLITICS.get(language):
                chosen += [
                    (random.choice(proclitics) + name).replace("لال", "لل", 1)
                    for name in chosen[::4]
                ]
            # The first unit of a name that stands within an unspaced text must not follow a space.
            lead = "。" if language in ("zh", "ja", "th") else ""
            encoded = [
                examples.encode(reader, lead + name, [], [])[0][len(lead) :] for name in chosen
            ]
            examples.names[language, TYPES.index(label)] = [units for units in encoded if units]


def with_initials(name: str) -> str:
    *given, surname = name.split() or [""]
    return " ".join([*(f"{word[0]}." for word in given), surname])


def add_taught(examples: Examples, reader: Reader, work: Path) -> None:
    sources = defaultdict(list)
    for row in map(json.loads, (work / "taught.jsonl").read_bytes().splitlines()):
        sentence = reconcile(row["source"], Sentence(row["text"], row["names"]), set())
        sources[row["source"]].append((sentence, row["unsure"]))
    for source, sentences in sources.items():
        examples.add(reader, source, sentences)


def load(path: Path) -> Examples:
    return Examples(**pickle.loads(path.read_bytes()))


def main(data: Path, work: Path, step: str) -> None:
    reader = Reader(*pickle.loads((work / "vocabulary.pickle").read_bytes()))
    examples = Examples() if step == "gold" else load(work / "gold.pickle")
    if step == "gold":
        add_gold(examples, reader, data)
    else:
        add_taught(examples, reader, work)
        add_names(examples, reader, data)
    examples.describe(reader)
    (work / f"{step}.pickle").write_bytes(pickle.dumps(vars(examples)))
    print(
        sum(len(row[0]) for rows in examples.train.values() for row in rows),
        "units,",
        len(examples.flags),
        "distinct",
    )


if __name__ == "__main__":
    random.seed(1)
    gc.disable()
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
