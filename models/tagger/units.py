"""Text as the network reads it. The annotator's `units.rs` and `features.rs` must do the same.

A unit is a word or a mark; in scripts without spaces a subword; in Chinese characters and Hangul a character.
"""

import pickle
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Self

import regex
from tokenizers.models import Unigram
from xxhash import xxh3_64_intdigest

SILENT = "\u00ad\u0640\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff"
WORD_CHARACTERS = rf"\p{{Alphabetic}}\p{{N}}\p{{M}}{SILENT}"
ABJAD = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
DENSE = "\u0e00-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u3005-\u9fff\uac00-\ud7ff\uf900-\ufaff\U00020000-\U0003ffff"
LETTER = rf"[[\p{{Alphabetic}}\p{{N}}]--[\p{{M}}{SILENT}]]"
TOKEN = regex.compile(
    r"(?V1)(?P<link>(?:https?://|www\.)[!-~]+)|"
    + "|".join(
        rf"(?P<{name}>{letter}[{letter}\p{{M}}{SILENT}]*)"
        for name, letter in [
            ("dense", f"[{LETTER}&&[{DENSE}]]"),
            ("abjad", f"[{LETTER}&&[{ABJAD}]]"),
            ("word", f"[{LETTER}--[{DENSE}{ABJAD}]]"),
        ]
    )
    + rf"|(?P<line>\n\s*)|(?P<mark>[^\s\p{{M}}\p{{Cc}}{SILENT}])"
)
DROPPED = regex.compile(f"[{SILENT}\u0591-\u05c7\u064b-\u065f\u0670]")
GLUED = regex.compile(r"(?<=\p{Ll}{4})\p{Lu}\p{Ll}")
FOLDED = str.maketrans("أإآٱ\u200c", "اااا▁")
MARKS = str.maketrans("“”„‟״‘’‚`´׳‐‑־–―−،؛؟・•", "\"\"\"\"\"''''''------,;?··")

# What a unit is. A character of a subword is CHARACTER plus its index.
WORD, MARK, JOINING_MARK, LINE, GAP, SUBWORD, CHARACTER = range(7)
SEAM = "^"  # The mark between two words that were written as one: "VeldanovThe".
MOST_LETTERS, MOST_PIECES = 24, 6
NGRAMS, NGRAM_ROWS, FLAGS = 7, 98_304, 64
UNKNOWN_COST = 20 * 128

Unit = tuple[str, int]


class Features(NamedTuple):
    first: int
    last: int
    lowered: int
    pieces: list[int]
    ngrams: list[int]
    flags: int


def normalise(word: str) -> str:
    if word.isascii():
        return word
    return str(DROPPED.sub("", unicodedata.normalize("NFKC", word).translate(FOLDED)))


def is_syllabic(letter: str) -> bool:
    return "\u3400" <= letter <= "\ud7ff"


def may_be_name(unit: Unit) -> bool:
    text, kind = unit
    return kind >= SUBWORD or (kind == WORD and not text.islower() and not text.isnumeric())


class Reader:
    """Subwords are numbered from 1 in the order of `costs`; 0 is none, or an unknown one."""

    def __init__(self, costs: dict[str, int], facts: dict[str, int]) -> None:
        self.costs, self.facts = [UNKNOWN_COST, *costs.values()], facts
        self.numbers = {piece: n for n, piece in enumerate(costs, 1)}
        self.model = Unigram(
            [("<unk>", -UNKNOWN_COST), *((piece, -cost) for piece, cost in costs.items())], 0, False
        )

    @classmethod
    def load(cls, work: Path) -> Self:
        return cls(*pickle.loads((work / "vocabulary.pickle").read_bytes()))

    def units(self, text: str) -> Iterator[tuple[Unit, int, int]]:
        for match in TOKEN.finditer(text):
            (start, end), kind = match.span(), match.lastgroup
            if kind in ("word", "abjad"):
                while (glued := GLUED.search(text[start:end])) and (
                    normalise(text[start:end])[:MOST_LETTERS].lower() not in self.facts
                ):
                    seam = start + glued.start()
                    yield (normalise(text[start:seam])[:MOST_LETTERS], WORD), start, seam
                    yield (SEAM, JOINING_MARK), seam, seam
                    start = seam
                word = normalise(text[start:end])[:MOST_LETTERS]
                yield ("0" * min(len(word), 5) if word.isnumeric() else word, WORD), start, end
            elif kind == "mark":
                mark = unicodedata.normalize("NFKC", match[0].translate(MARKS))[0]
                joins = start > 0 and text[start - 1].isalnum() and text[end : end + 1].isalnum()
                yield (mark, JOINING_MARK if joins and mark in "-'\"./&" else MARK), start, end
            elif kind == "dense":
                spaced = start == 0 or text[start - 1].isspace()
                yield from self.dense_units("▁" * spaced + match[0], start - spaced)
            else:
                yield ("", LINE if kind == "line" else GAP), start, end

    def dense_units(self, run: str, at: int) -> Iterator[tuple[Unit, int, int]]:
        space = ""
        for token in self.model.tokenize(run):
            for piece in [token.value] if token.id else token.value:
                bare = piece.removeprefix("▁")
                at += len(piece) - len(bare)
                if not bare:
                    space = piece
                    continue
                piece, space = space + piece, ""
                if is_syllabic(bare[0]):
                    yield from (
                        ((piece, CHARACTER + n), at + n, at + n + 1) for n in range(len(bare))
                    )
                else:
                    yield (piece, SUBWORD), at, at + len(bare)
                at += len(bare)

    def segment(self, word: str) -> tuple[int, list[int]]:
        pieces = [token.id for token in self.model.tokenize("▁" + word)]
        return sum(self.costs[piece] for piece in pieces), pieces

    def features(self, unit: Unit) -> Features:
        text, kind = unit
        flags = 1 << min(kind, CHARACTER)
        if kind in (LINE, GAP):
            return Features(0, 0, 0, [0], [], flags)
        if kind == WORD:
            return self.word_features(text)
        bare = text.removeprefix("▁")
        own = bare[kind - CHARACTER] if kind >= CHARACTER else bare
        first = self.numbers.get(text) or self.numbers.get(bare, 0)
        last = self.numbers.get(own, first)
        flags |= (bare != text and kind <= CHARACTER) << 7 | (kind > CHARACTER) << 8
        flags |= (CHARACTER <= kind < CHARACTER + len(bare) - 1) << 9
        flags |= fact_flags(self.facts.get(bare, 0)) << 28
        return Features(first, last, 0, [first], ngram_rows([bare, own, own[0], own[-1]]), flags)

    def word_features(self, word: str) -> Features:
        lower = word.lower()
        cost, pieces = self.segment(word)
        capitals = sum(map(str.isupper, word))
        if capitals > 1 and word.isupper():
            cost, pieces = min(
                (cost, pieces), self.segment(word[0] + word[1:].lower()), key=lambda way: way[0]
            )
        flags = (
            1 << WORD
            | word[:1].isupper() << 10
            | (capitals > 1) << 11
            | any(map(str.islower, word)) << 12
        )
        flags |= any(map(str.isnumeric, word)) << 13
        flags |= steps(len(word), (2, 3, 4, 6, 9)) << 14 | steps(len(pieces), (2, 3, 4)) << 19
        lowered = pieces[0]
        if capitals:
            lower_cost, lower_pieces = self.segment(lower)
            lowered = lower_pieces[0]
            flags |= steps(cost - lower_cost, (-1024, -384, -64, 64, 256, 768)) << 22
        flags |= fact_flags(self.facts.get(lower, 0)) << 28
        if "\u0590" <= word[:1] <= "\u08ff":
            stems = [lower[cut:] for cut in (1, 2, 3) if len(lower) - cut >= 3]
        else:
            stems = [lower[:-cut] for cut in (1, 2, 3) if len(lower) - cut >= 4]
        flags |= fact_flags(next(filter(None, map(self.facts.get, stems)), 0)) << 45
        ngrams = ngram_rows(
            [lower, lower[:2], lower[:3], lower[:5], lower[-2:], lower[-3:], lower[-4:]]
        )
        return Features(pieces[0], pieces[-1], lowered, pieces[:MOST_PIECES], ngrams, flags)


def steps(value: int, bounds: tuple[int, ...]) -> int:
    """A bit for each bound that the value reaches."""
    return (1 << sum(value >= bound for bound in bounds)) - 1


def fact_flags(facts: int) -> int:
    if not facts:
        return 0
    return sum((1 << (facts >> 2 * n & 3)) - 1 << 3 * n for n in range(5)) | facts >> 10 << 15


def ngram_rows(ngrams: list[str]) -> list[int]:
    return [
        1 + xxh3_64_intdigest(ngram.encode(), seed) % (NGRAM_ROWS - 1)
        for seed, ngram in enumerate(ngrams)
    ]
