"""One set of labels for a sentence, from those of the teachers and of the network before."""

from collections.abc import Iterator
from pathlib import Path

import regex
from corpora import LOC, ORG, PER, Sentence, Span
from doubts import Row, read_rows
from lists import aliases, clubs

# A stretch whose label is in doubt, and the chance of each tag there if that is known.
Doubt = tuple[int, int, tuple[float, ...]]
Verdict = tuple[Row, Sentence, list[Doubt]]

SPACY_TYPES = {"PERSON": PER, "ORG": ORG, "GPE": LOC, "LOC": LOC, "FAC": LOC}
# OntoNotes, which spaCy learnt from, has the article and the possessive within a name.
BARE_NAME = regex.compile(r"(?:[Tt]he )?(.+?)(?: ?['’]s?)?", regex.DOTALL)


def bare(text: str, start: int, end: int, kind: int) -> Span:
    name = BARE_NAME.fullmatch(text, start, end)
    return name.start(1), name.end(1), kind


def by_spacy(row: Row) -> list[Span]:
    names = (name for name in row["spacy"] if name[2] in SPACY_TYPES)
    return [bare(row["text"], start, end, SPACY_TYPES[label]) for start, end, label in names]


def by_network(row: Row) -> list[Span]:
    return sorted(bare(row["text"], *name) for *name, score in row["network"] if score >= 0.5)


def stretches(*opinions: list[Span]) -> Iterator[tuple[Doubt, list[list[Span]]]]:
    """Each run of overlapping names, with what each opinion has there."""
    runs: list[Doubt] = []
    for start, end, _ in sorted(name for names in opinions for name in names):
        if runs and start < runs[-1][1]:
            runs[-1] = (runs[-1][0], max(end, runs[-1][1]), ())
        else:
            runs.append((start, end, ()))
    for run in runs:
        yield run, [[name for name in names if run[0] <= name[0] < run[1]] for names in opinions]


def types(names: list[Span]) -> list[int]:
    return [kind for _, _, kind in names]


def english_labels(data: Path, work: Path) -> Iterator[Verdict]:
    """The two teachers win where they agree. Otherwise the network's vote decides, if it can."""
    seconds = {row["text"]: row["names"] for row in read_rows(work / "second.jsonl")}
    club_names = clubs(data)
    # A party may go by its members, whom spaCy takes for a creed.
    listed = aliases(data, "wikidata-aliases/names")
    members = {name for kind, code, name in listed if (kind, code, name[-1:]) == ("ORG", "en", "s")}
    for row in read_rows(work / "spacy.jsonl"):
        text, names, unsure = row["text"], [], []
        first = by_spacy(row)
        second = [bare(text, *name) for name in seconds[text]] if text in seconds else first
        for run, (one, other, own) in stretches(first, second, by_network(row)):
            if (
                types(other) == [ORG]
                and types(one) == [LOC]
                and text[run[0] : run[1]] in club_names
            ):
                names += other
            elif one in (other, own) or (one and types(one) == types(other)):
                names += one
            elif other == own and own:
                names += other
            else:
                names += one
                unsure.append(run)
        for start, end, label in row["spacy"]:
            if label == "NORP" and text[start:end] in members:
                names = [name for name in names if name[1] <= start or end <= name[0]]
                names.append((start, end, ORG))
                unsure = [run for run in unsure if run[1] <= start or end <= run[0]]
        yield row, Sentence(text, sorted(names)), unsure


def other_labels(work: Path) -> Iterator[Verdict]:
    for path in sorted(work.glob("taught*.jsonl")):
        for row in read_rows(path):
            names = [(start, end, kind) for start, end, kind in row["names"]]
            yield row, Sentence(row["text"], names), [(a, b, tuple(c)) for a, b, c in row["unsure"]]
