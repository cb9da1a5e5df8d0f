"""Has the multilingual teacher label open text. A translation is helped by the labels of its English.

usage: label.py DATA WORK CPU_MINUTES PART PARTS

Processes that run side by side each take a part of the text, counted from 0.
"""

import gc
import sys
from functools import cache
from pathlib import Path
from zlib import crc32

import torch
from corpora import OTHER_TEXT, parallel_lines
from doubts import Row, append_rows, rounds
from encoder import by_length
from tags import TAGS, in_units, spans_of, tags_of
from teacher import Passage, Splitter, Teacher
from torch import Tensor
from torch.nn import functional
from votes import english_labels

SURE = 0.93  # Below this, a unit is learnt from as the chances of its tags.
# The network before knows the convention and reads whole articles. Its log odds count for this much beside the teacher's.
NETWORK_WEIGHT, NETWORK_DOUBT = 0.4, 0.03
# Translations are closest in the middle layers. Higher ones group words by the labels that they expect.
ALIGNING_LAYER = 5
CARRIED = 1.0  # What a unit's log odds gain from its English partner, and twice that if each is the other's.


class Projection:
    """Carries labels from English lines to their translations, along the likest units."""

    def __init__(self, data: Path, work: Path, model: Teacher, split: Splitter) -> None:
        self.model, self.split = model, split
        self.names = {row["text"]: s.spans for row, s, _ in english_labels(data, work)}
        self.originals: dict[str, str] = {}
        for folder, corpus, language in (source.split("/") for source in OTHER_TEXT):
            if folder == "parallel":
                lines = (parallel_lines(data, corpus, code) for code in (language, "en"))
                self.originals.update(zip(*lines, strict=True))
        self.read = cache(self.read_english)

    def read_english(self, text: str) -> tuple[Tensor, Tensor]:
        """Each unit's direction, and the tags of the type that it has."""
        passage = self.split(text)
        _, states = self.model([passage], ALIGNING_LAYER)
        names = in_units(passage.bounds, self.names[text])
        tags = torch.tensor(tags_of(len(passage.bounds), names, []))
        types = (torch.arange(TAGS) + 3) // 4
        return directions(states[-1][0, passage.first]), (types[tags, None] == types) & (types > 0)

    def gains(self, text: str, states: Tensor) -> Tensor | int:
        english = self.originals.get(text, "")
        if not self.names.get(english):
            return 0
        theirs, tags = self.read(english)
        likeness = directions(states) @ theirs.T
        partners = likeness.argmax(1)
        is_mutual = likeness.argmax(0)[partners] == torch.arange(len(partners))
        return tags[partners] * CARRIED * (1 + is_mutual[:, None])


def directions(states: Tensor) -> Tensor:
    """Without their mean, which mostly tells the language."""
    centred: Tensor = functional.normalize(states.float() - states.float().mean(0))
    return centred


def network_odds(row: Row, passage: Passage) -> Tensor:
    """The log chance of each tag, by the names that the network found and their scores."""
    found = sorted((start, end, (kind, score)) for start, end, kind, score in row["network"])
    chances = torch.zeros(len(passage.bounds), TAGS)
    chances[:, 0] = 1
    for start, end, (kind, score) in in_units(passage.bounds, found):
        chances[start:end, 0] = 1 - score
        chances[range(start, end), tags_of(end - start, [(0, end - start, kind)], [])] = score
    return (chances + NETWORK_DOUBT).log()


def verdict(row: Row, passage: Passage, logits: Tensor) -> Row:
    chances = (logits + NETWORK_WEIGHT * network_odds(row, passage)).softmax(1)
    names, bounds = spans_of(chances.argmax(1).tolist()), passage.bounds
    tags = torch.tensor(tags_of(len(bounds), names, []))
    unsure = (chances.gather(1, tags[:, None])[:, 0] < SURE).nonzero()[:, 0].tolist()
    return {
        "source": row["source"],
        "text": row["text"],
        "names": [(bounds[start][0], bounds[end - 1][1], kind) for start, end, kind in names],
        "unsure": [(*bounds[n], [round(c, 3) for c in chances[n].tolist()]) for n in unsure],
    }


def label(rows: list[Row], projection: Projection) -> list[Row]:
    read = [(row, passage) for row in rows if (passage := projection.split(row["text"])).bounds]
    verdicts = []
    for numbers in by_length([len(passage.ids) for _, passage in read], 1500):
        batch = [read[n] for n in numbers]
        logits, states = projection.model([passage for _, passage in batch])
        each = logits.split([len(passage.bounds) for _, passage in batch])
        for (row, passage), own, middle in zip(batch, each, states[ALIGNING_LAYER], strict=True):
            gains = projection.gains(row["text"], middle[passage.first])
            verdicts.append(verdict(row, passage, own + gains))
    return verdicts


def main(data: Path, work: Path, minutes: float, part: int, parts: int) -> None:
    model = Teacher().eval()
    model.load_state_dict(torch.load(work / "teacher.pt"))
    projection, out = Projection(data, work, model, Splitter(work)), work / f"taught-{part}.jsonl"
    gc.freeze()
    for rows in rounds(work, OTHER_TEXT, out, minutes):
        own = [row for row in rows if crc32(row["text"].encode()) % parts == part]
        append_rows(out, label(own, projection))


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    main(Path(sys.argv[1]), Path(sys.argv[2]), float(sys.argv[3]), *map(int, sys.argv[4:]))
