"""Draws batches of examples for the student."""

import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

import numpy as np
import torch
from corpora import LABELLED, LOC, ORG, PER, UNSPACED, Span
from examples import Example, Examples
from network import MARGIN, PADDING
from tags import IGNORE, tags_of
from torch import Tensor
from units import MARK

# Lower-case words further than this from any possible name are not read.
READ_BEFORE, READ_AFTER = 3, 4
LINE_UNIT, GAP_UNIT = 0, 1
BATCH_UNITS = 9000
GENERATED = 0.16  # The share of sentences.
# Of swapped names: from the lists, from other sentences, and coined.
POOL_SHARES = (0.4, 0.35, 0.25)
TAUGHT_WEIGHT = 7.0  # Beside those of `LABELLED`, which the network has read many times.
# These count for more, and have more of their names swapped.
FEW_LABELS = {"ar": 2.0, "fa": 1.5, "he": 2.5, "ko": 1.5, "zh": 1.5}
LATIN = [
    "cs",
    "da",
    "de",
    "en",
    "es",
    "fi",
    "fr",
    "hr",
    "hu",
    "id",
    "it",
    "nl",
    "nn",
    "no",
    "pl",
    "pt",
    "ro",
    "sk",
    "sl",
    "sr",
    "sv",
    "tr",
]


class Feed:
    """Short documents of sentences from one source, some generated and some with their names swapped."""

    def __init__(self, examples: Examples) -> None:
        self.examples = examples
        self.candidates = np.append(np.frombuffer(examples.candidates, np.bool_), False)
        self.sources = list(examples.train)
        self.comma, self.stop = examples.numbers[",", MARK], examples.numbers[".", MARK]
        self.seen = defaultdict[tuple[str, int], list[list[int]]](list)
        for source, rows in examples.train.items():
            distinct = {
                (kind, *units[a:b])
                for units, names, unsure in rows
                if not unsure
                for a, b, kind in names
            }
            for kind, *units in sorted(distinct):
                self.seen[source[-2:], kind].append(units)
        sizes = [sum(len(row[0]) for row in examples.train[source]) for source in self.sources]
        lengths = [
            size / len(examples.train[source])
            for source, size in zip(self.sources, sizes, strict=True)
        ]
        weights = [
            LABELLED.get(source, TAUGHT_WEIGHT) * FEW_LABELS.get(source[-2:], 1)
            for source in self.sources
        ]
        self.shares = list(
            accumulate(
                (w * size) ** 0.6 / n for w, size, n in zip(weights, sizes, lengths, strict=True)
            )
        )

    def other_name(self, language: str, kind: int) -> list[int] | None:
        if language in LATIN and kind == PER and random.random() < 0.5:
            language = random.choice(LATIN)
        elif kind == ORG and language not in UNSPACED and random.random() < 0.15:
            # Firms keep their Latin names in most scripts.
            language = (
                random.choice(["en", "und"])
                if language in LATIN or random.random() < 0.4
                else language
            )
        pools = [self.examples.names, self.seen, self.examples.coined]
        pool = random.choices(pools, POOL_SHARES)[0].get((language, kind)) or self.seen.get(
            (language, kind)
        )
        name = random.choice(pool) if pool else None
        is_surname = name and kind == PER and language not in UNSPACED and random.random() < 0.25
        return name[-1:] if name and is_surname and self.candidates[name[-1]] else name

    def sentence(self, source: str) -> Example:
        rows = self.examples.train[source]
        if random.random() < GENERATED:
            return random.choice(self.examples.generated[source[-2:]])
        units, names, unsure = random.choice(rows)
        if all(kind == LOC for _, _, kind in names) and random.random() < 0.6:
            units, names, unsure = random.choice(rows)
        if random.random() < (0.35 if source[-2:] in FEW_LABELS else 0.6):
            return units, names, unsure
        # From the last name back, so that the spans before it stay true.
        for n, (start, end, kind) in reversed(list(enumerate(names))):
            is_sure = all(last <= start or end <= first for first, last, _ in unsure)
            if (
                is_sure
                and random.random() < (0.8, 0.5, 0.3)[kind]
                and (name := self.other_name(source[-2:], kind))
            ):
                longer = len(name) - (end - start)
                units = units[:start] + name + units[end:]
                names = [*names[:n], (start, end + longer, kind), *shifted(names[n + 1 :], longer)]
                unsure = [
                    span if span[0] < start else shifted([span], longer)[0] for span in unsure
                ]
        return units, names, unsure

    def name_list(self, source: str) -> Example:
        """Names without a sentence, as in tag lines, credits and lists."""
        units, spans = [LINE_UNIT], []
        between = random.choice([[LINE_UNIT], [self.comma], []])
        for _ in range(random.randint(1, 4)):
            kind = random.choice([0, 0, 0, 1, 2])
            name = self.other_name(source[-2:], kind)
            if name and (len(name) > 1 or between):
                spans.append((len(units), len(units) + len(name), kind))
                units += name + between
        return [*units, LINE_UNIT], spans, []

    def document(self) -> Iterator[Example]:
        source = random.choices(self.sources, cum_weights=self.shares)[0]
        for _ in range(random.choice([1, 1, 2, 3, 4])):
            units, names, unsure = (
                self.name_list(source) if random.random() < 0.02 else self.sentence(source)
            )
            if units[-1:] == [self.stop] and random.random() < 0.05:
                units = [*units[:-1], LINE_UNIT]
            yield units + [LINE_UNIT] * (random.random() < 0.3), names, unsure

    def batch(self) -> tuple[Tensor, Tensor]:
        documents, size = [], 0
        while size < BATCH_UNITS:
            documents.append(list(self.document()))
            size += sum(len(row[0]) for row in documents[-1])
        return self.pack(documents)

    def pack(self, documents: list[list[Example]]) -> tuple[Tensor, Tensor]:
        """The units that are read, with a gap for each run of the others, and their tags."""
        stream, tags = [PADDING] * MARGIN, [IGNORE] * MARGIN
        for document in documents:
            stream.append(LINE_UNIT)
            tags.append(0)
            for units, names, unsure in document:
                stream += units
                tags += tags_of(len(units), names, unsure)
            stream += [LINE_UNIT] + [PADDING] * MARGIN
            tags += [0] + [IGNORE] * MARGIN
        all_units, all_tags = np.array(stream), np.array(tags)
        near = np.convolve(self.candidates[all_units], np.ones(READ_BEFORE + READ_AFTER + 1))
        read = (near[READ_BEFORE : READ_BEFORE + len(stream)] > 0) | (all_units == PADDING)
        kept = (read | np.roll(read, 1)) & ~(
            (all_units == LINE_UNIT) & (np.roll(all_units, 1) == LINE_UNIT) & read
        )
        all_units[~read], all_tags[~read] = GAP_UNIT, IGNORE
        # Few distinct shapes let the matrix library reuse its kernels.
        more = (0, -int(kept.sum()) % 128)
        return (
            torch.from_numpy(np.pad(all_units[kept], more, constant_values=PADDING)),
            torch.from_numpy(np.pad(all_tags[kept], more, constant_values=IGNORE)),
        )


def shifted(spans: list[Span], by: int) -> list[Span]:
    return [(start + by, end + by, kind) for start, end, kind in spans]
