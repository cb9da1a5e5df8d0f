"""Has the multilingual teacher label open text. A translation is helped by the labels of its English.

usage: label.py DATA WORK CPU_MINUTES
"""

import sys
from functools import cache
from pathlib import Path

import torch
from corpora import OTHER_TEXT, Span, parallel_lines
from doubts import Row, append_rows, rounds
from teacher import LAYERS, PAD, Teacher, by_length, label_offsets, padded, tokenizer
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional
from votes import english_labels

SURE = 0.75
MOST_SUBWORDS = 500
# Translations are closest in the middle layers. Higher ones group words by the labels that they expect.
ALIGNING_LAYER = 5
CARRIED = 1.2  # What a subword's log odds gain from its English partner, and twice that if each is the other's.


def decode(
    text: str, offsets: list[tuple[int, int]], chances: list[list[float]]
) -> tuple[list[Span], list[Span]]:
    """The names, and the stretches that the teacher is unsure of. A spaced word goes by its first subword."""
    names: list[Span] = []
    unsure: list[Span] = []
    kind, last_end = -1, -1
    for (start, end), chance in zip(offsets, chances, strict=False):
        piece = text[start:end]
        if not piece.strip():
            continue
        start += len(piece) - len(piece.lstrip())
        within_word = (
            start == last_end and text[start - 1 : start + 1].isalnum() and text[start] < "\u0900"
        )
        last_end = end
        if within_word:
            if kind >= 0:
                names[-1] = (names[-1][0], end, kind)
            continue
        by_kind = [chance[1] + chance[2], chance[3] + chance[4], chance[5] + chance[6]]
        if max(chance[0], *by_kind) < SURE:
            unsure.append((start, end, 0))
        previous, kind = kind, by_kind.index(max(by_kind)) if chance[0] < 0.5 else -1
        if kind >= 0 and previous >= 0 and sum(chance[2::2]) > sum(chance[1::2]):
            if kind != previous:
                unsure.append((names[-1][0], end, 0))
            kind = previous
            names[-1] = (names[-1][0], end, kind)
        elif kind >= 0:
            names.append((start, end, kind))
    return names, unsure


class Projection:
    """Carries labels from English lines to their translations, along the likest subwords."""

    def __init__(self, data: Path, work: Path, model: Teacher, split: Tokenizer) -> None:
        self.model, self.split = model, split
        self.names = {row["text"]: s.spans for row, s, _ in english_labels(data, work)}
        self.originals: dict[str, str] = {}
        for folder, corpus, language in (source.split("/") for source in OTHER_TEXT):
            if folder == "parallel":
                lines = (parallel_lines(data, corpus, code) for code in (language, "en"))
                self.originals.update(zip(*lines, strict=True))
        self.read = cache(self.read_english)

    def read_english(self, text: str) -> tuple[Tensor, Tensor]:
        """Each subword's direction, and the labels of the type that it has."""
        encoded = self.split.encode(text)
        states = self.model.states(torch.tensor([encoded.ids]), ALIGNING_LAYER)[-1][0]
        labels = torch.tensor(label_offsets(text, encoded.offsets, self.names[text]))
        types = (torch.arange(self.model.head.out_features) + 1) // 2
        return directions(states), ((labels[:, None] + 1) // 2 == types) & (types > 0)

    def gains(self, text: str, states: Tensor) -> Tensor | int:
        english = self.originals.get(text, "")
        if not self.names.get(english):
            return 0
        theirs, labels = self.read(english)
        likeness = directions(states) @ theirs.T
        partners = likeness.argmax(1)
        is_mutual = likeness.argmax(0)[partners] == torch.arange(len(partners))
        return labels[partners] * CARRIED * (1 + is_mutual[:, None])


def directions(states: Tensor) -> Tensor:
    """Without their mean, which mostly tells the language."""
    centred: Tensor = functional.normalize(states.float() - states.float().mean(0))
    return centred


def label(rows: list[Row], projection: Projection) -> None:
    model, encoded = projection.model, [projection.split.encode(row["text"]) for row in rows]
    for batch in by_length([len(text.ids) for text in encoded], 1200):
        states = model.states(padded([encoded[n].ids for n in batch], PAD), LAYERS)
        for n, logits, middle in zip(
            batch, model.head(states[-1]).float(), states[ALIGNING_LAYER], strict=True
        ):
            text, length = rows[n]["text"], len(encoded[n].ids)
            chances = (logits[:length] + projection.gains(text, middle[:length])).softmax(-1)
            rows[n]["teacher"], rows[n]["unsure"] = decode(
                text, encoded[n].offsets, chances.tolist()
            )


def main(data: Path, work: Path, minutes: float) -> None:
    model, split = Teacher().eval(), tokenizer()
    model.load_state_dict(torch.load(work / "teacher.pt"))
    split.enable_truncation(MOST_SUBWORDS)
    projection, out = Projection(data, work, model, split), work / "taught.jsonl"
    for rows in rounds(work, OTHER_TEXT, out, minutes):
        label(rows, projection)
        append_rows(out, rows)


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    main(Path(sys.argv[1]), Path(sys.argv[2]), float(sys.argv[3]))
