"""Names as a tag for each unit, which is how the teacher and the student both give them."""

from bisect import bisect_left, bisect_right
from typing import TypeVar

from corpora import TYPES, Span

TAGS = 1 + 4 * len(TYPES)  # Outside, then the beginning, inside, end and whole of each type.
IGNORE = -100

Bounds = list[tuple[int, int]]  # Where each unit or subword starts and ends in its text.
Label = TypeVar("Label")


def in_units(bounds: Bounds, spans: list[tuple[int, int, Label]]) -> list[tuple[int, int, Label]]:
    """Stretches of characters as stretches of the units that they touch."""
    starts, ends = [start for start, _ in bounds], [end for _, end in bounds]
    kept: list[tuple[int, int, Label]] = []
    for start, end, label in spans:
        first = max(bisect_right(ends, start), kept[-1][1] if kept else 0)
        if first < (last := bisect_left(starts, end)):
            kept.append((first, last, label))
    return kept


def tags_of(units: int, names: list[Span], unsure: list[Span]) -> list[int]:
    """An unsure stretch says what stands in place of its tags."""
    tags = [0] * units
    for start, end, kind in names:
        first, inner = 1 + 4 * kind, end - start - 2
        tags[start:end] = [first, *[first + 1] * inner, first + 2] if inner >= 0 else [first + 3]
    for start, end, tag in unsure:
        tags[start:end] = [tag] * (end - start)
    return tags


def spans_of(tags: list[int]) -> list[Span]:
    """The well-formed names."""
    spans, start = [], -1
    for n, tag in enumerate(tags):
        kind, part = divmod(tag - 1, 4)
        if tag <= 0 or part in (0, 3) or (start >= 0 and (tags[start] - 1) // 4 != kind):
            start = n if tag > 0 and part in (0, 3) else -1
        if start >= 0 and part >= 2:
            spans.append((start, n + 1, kind))
            start = -1
    return spans
