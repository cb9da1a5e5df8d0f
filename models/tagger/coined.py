"""Names that no list or corpus has, as much of the news has. Only their sentence can tell what they are."""

import random
from collections import Counter, defaultdict

import regex
from corpora import PER, UNSPACED
from units import Reader, normalise

MOST_USES = 3  # A word of more names says what kind of body or place they are.


def coin(reader: Reader, names: list[str], language: str, kind: int, count: int) -> list[str]:
    """In each, a word that is the name's own takes its first half from another. Its ending stays."""
    shortest = 2 if language in UNSPACED else 4
    pattern = regex.compile(
        rf"(?<![\w'’-])[\p{{Lu}}\p{{Lo}}][\p{{Ll}}\p{{Lo}}\p{{M}}]{{{shortest - 1},}}"
    )
    words = [word for name in names for word in pattern.finditer(name)]
    uses = Counter(word[0] for word in words)
    own = [
        word
        for word in words
        if kind == PER or (uses[word[0]] <= MOST_USES and not is_ordinary(reader, word[0]))
    ]
    by_script = defaultdict(list)
    for word in own:
        by_script[is_latin(word[0])].append(word[0])
    coined = []
    for word in random.choices(own, k=count) if own else []:
        other = random.choice(by_script[is_latin(word[0])])
        # Without spaces the word may be a whole name, of which only the start is its own.
        cut, taken = (min(len(text) // 2, 2 * shortest - 2) for text in (word[0], other))
        start = word.start()
        coined.append(word.string[:start] + other[:taken] + word.string[start + cut :])
    return coined


def is_ordinary(reader: Reader, word: str) -> bool:
    return reader.facts.get(normalise(word).lower(), 0) >> 8 & 3 > 0


def is_latin(word: str) -> bool:
    return word < "\u0370"
