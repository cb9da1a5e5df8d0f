"""One set of labels for a sentence, from those of the teachers and of the network before."""

from collections.abc import Iterator
from pathlib import Path

import regex
from corpora import LOC, ORG, PER, Sentence, Span
from doubts import Row, read_rows
from lists import aliases, clubs

# A row, its names, and the stretches whose labels are not to be trusted.
Verdict = tuple[Row, Sentence, list[Span]]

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


def stretches(*opinions: list[Span]) -> Iterator[tuple[Span, list[list[Span]]]]:
    """Each run of overlapping names, with what each opinion has there."""
    runs: list[Span] = []
    for start, end, _ in sorted(name for names in opinions for name in names):
        if runs and start < runs[-1][1]:
            runs[-1] = (runs[-1][0], max(end, runs[-1][1]), 0)
        else:
            runs.append((start, end, 0))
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
    """The teacher's labels. It is trusted where it is sure, and where the network says the same."""
    for row in read_rows(work / "taught.jsonl"):
        names: list[Span] = [(start, end, kind) for start, end, kind in row["teacher"]]
        sure = [(start, end, kind) for start, end, kind, score in row["network"] if score >= 0.9]
        doubted = [(start, end, -1) for start, end, _ in row["unsure"]]
        unsure = []
        for run, (theirs, own, doubts) in stretches(names, by_network(row), doubted):
            # The network leaves prefixes and particles out, and the teacher may not.
            agree = len(theirs) == len(own) == 1 and (
                max(abs(a - b) for a, b in zip(theirs[0], own[0], strict=True)) <= 1
                and types(theirs) == types(own)
            )
            is_denied = types(theirs) != types(own) and any(name in sure for name in own)
            if not agree and (doubts or is_denied):
                unsure.append(run)
        yield row, Sentence(row["text"], names), unsure
