"""Fine-tunes XLM-RoBERTa to tag the student's units. It only ever labels text for the student.

usage: teacher.py DATA WORK CPU_MINUTES
"""

import gc
import random
import sys
import time
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import torch
from convention import labelled
from corpora import ENGLISH_TEXT, LOC
from encoder import LAYERS, PAD, WIDTH, Encoder, by_length, padded, tokenizer
from tags import IGNORE, TAGS, Bounds, in_units, tags_of
from torch import Tensor, nn
from torch.nn import functional
from units import FLAGS, Reader

# Each source's share of the training. Most goes to news, and to the languages that the teacher is to label.
SHARES = {
    "iahlt/he": 8, "parstwiner/fa": 12, "perdt/fa": 7, "klue/ko": 17, "uner-gsdsimp/zh": 11, "uner-gsd/zh": 3,
    "hiner/hi": 9, "newsfane/ar": 19, "aqmar/ar": 5, "wojood-sample/ar": 2, "factrueval/ru": 9, "wikiner/ru": 3,
    "kpwr/pl": 9, "uner-set-hr/hr": 14, "uner-snk/sk": 3, "winer/fr": 12, "ancora/es": 10, "germeval/de": 13,
    "stockmark/ja": 11, "gsd-ja/ja": 3, "thainer/th": 6, "turkish-wiki/tr": 5, "uner-bosque/pt": 6,
    "norne/no": 5, "nerkor/hu": 4, "uner-ddt/da": 3, "idner-news/id": 3, "ronec-names/ro": 3, "turku/fi": 2,
    "docred/en": 6, **{source: 1.5 * share for source, share in ENGLISH_TEXT.items()},
}  # fmt: skip
SUBWORDS_A_SECOND, SUBWORDS_A_BATCH, MOST_SUBWORDS = 1200, 640, 160
HEAD_WIDTH = 256


@dataclass
class Passage:
    """A text's subwords and units, and the first and last subword of each unit."""

    ids: list[int]
    bounds: Bounds
    first: list[int]
    last: list[int]
    flags: list[int]


class Splitter:
    def __init__(self, work: Path) -> None:
        self.reader, self.subwords = Reader.load(work), tokenizer()
        self.subwords.enable_truncation(500)
        self.flags = cache(lambda unit: self.reader.features(unit).flags)

    def __call__(self, text: str) -> Passage:
        encoded, units = self.subwords.encode(text), list(self.reader.units(text))
        offsets = encoded.offsets
        # A subword that is only a space belongs to no unit.
        own = [n for n, (a, b) in enumerate(offsets) if text[a:b].strip()] or [0]
        starts, ends = [offsets[n][0] for n in own], [offsets[n][1] for n in own]
        return Passage(
            encoded.ids,
            [(start, end) for _, start, end in units],
            [own[min(bisect_right(ends, start), len(own) - 1)] for _, start, _ in units],
            [own[max(bisect_left(starts, end) - 1, 0)] for _, _, end in units],
            [self.flags(unit) for unit, _, _ in units],
        )


class Teacher(nn.Module):
    """Beside the text it reads the student's flags, which hold what the name lists say of each word."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder()
        self.hints = nn.Linear(FLAGS, WIDTH, bias=False)
        self.hints.weight.data.zero_()
        self.head = nn.Sequential(
            nn.Linear(2 * WIDTH + FLAGS, HEAD_WIDTH), nn.GELU(), nn.Linear(HEAD_WIDTH, TAGS)
        )
        self.bfloat16()

    def forward(self, batch: list[Passage], depth: int = LAYERS) -> tuple[Tensor, list[Tensor]]:
        """The logits of all units, and the encoder's states."""
        ids = padded([passage.ids for passage in batch], PAD)
        first, last = (
            torch.tensor([row * ids.shape[1] + n for row, own in enumerate(side) for n in own])
            for side in ([p.first for p in batch], [p.last for p in batch])
        )
        flags = torch.tensor([flags for passage in batch for flags in passage.flags])
        bits = (flags[:, None] >> torch.arange(FLAGS) & 1).bfloat16()
        spread = bits.new_zeros(ids.numel(), FLAGS).index_copy(0, first, bits)
        states = self.encoder(ids, self.hints(spread).view(*ids.shape, WIDTH), depth)
        x = functional.dropout(states[-1].flatten(0, 1), 0.1, self.training)
        rows = torch.cat([x.index_select(0, first), x.index_select(0, last), bits], 1)
        # Few distinct shapes let the matrix library reuse its kernels.
        logits = self.head(functional.pad(rows, (0, 0, 0, -len(rows) % 64)))
        return logits[: len(rows)].float(), states


def examples(data: Path, work: Path, subwords: float) -> list[tuple[Passage, list[int]]]:
    """About so many subwords, and no sentence more than twice. Half of those without a name are left out."""
    split, sources, chosen = Splitter(work), labelled(data, work, "train"), []
    for source, share in SHARES.items():
        left = subwords * share / sum(SHARES.values())
        for sentence, unsure in 2 * random.sample(sources[source], len(sources[source])):
            if all(kind == LOC for _, _, kind in sentence.spans) and random.random() < 0.5:
                continue
            passage = split(sentence.text)
            if len(passage.ids) <= MOST_SUBWORDS and passage.bounds:
                names = in_units(passage.bounds, sentence.spans)
                unknown = in_units(passage.bounds, [(a, b, IGNORE) for a, b, _ in unsure])
                chosen.append((passage, tags_of(len(passage.bounds), names, unknown)))
                left -= len(passage.ids)
            if left < 0:
                break
    return random.sample(chosen, len(chosen))


def train(data: Path, work: Path, seconds: float) -> None:
    rows = examples(data, work, seconds * SUBWORDS_A_SECOND)
    batches = list(by_length([len(passage.ids) for passage, _ in rows], SUBWORDS_A_BATCH))
    gc.freeze()
    model = Teacher()
    # The model computes in bfloat16, which is too coarse to add small updates to.
    pretrained = [parameter for parameter in model.encoder.parameters() if parameter.requires_grad]
    trained = [*pretrained, *model.hints.parameters(), *model.head.parameters()]
    exact = [parameter.detach().float() for parameter in trained]
    for copy in exact:
        copy.grad = torch.zeros_like(copy)
    groups = [
        {"params": exact[: len(pretrained)], "peak": 1.5e-4},
        {"params": exact[len(pretrained) :], "peak": 6e-4},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.01, fused=True)
    start, seen, mean, step = time.process_time(), 0, 1.0, 0
    while (progress := (time.process_time() - start) / seconds) < 1:
        if step % len(batches) == 0:
            random.shuffle(batches)
        batch = [rows[n] for n in batches[step % len(batches)]]
        logits, _ = model([passage for passage, _ in batch])
        loss = functional.cross_entropy(logits, torch.tensor([t for _, own in batch for t in own]))
        gradients = torch.autograd.grad(loss, trained)
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * min(progress / 0.03 + 0.01, 1 - progress)
        with torch.no_grad():
            for copy, gradient in zip(exact, gradients, strict=True):
                assert copy.grad is not None
                copy.grad.copy_(gradient)
            optimiser.step()
            for parameter, copy in zip(trained, exact, strict=True):
                parameter.copy_(copy)
        step, mean = step + 1, 0.98 * mean + 0.02 * loss.item()
        seen += sum(len(passage.ids) for passage, _ in batch)
        if step % 50 == 0:
            rate = seen / progress / seconds
            print(f"{progress:.3f} step {step} loss {mean:.4f} {rate:.0f} subwords/s", flush=True)
        if step % 500 == 0:
            torch.save(model.state_dict(), work / "teacher.pt")
    torch.save(model.state_dict(), work / "teacher.pt")


if __name__ == "__main__":
    random.seed(1)
    torch.manual_seed(1)
    torch.set_num_threads(1)
    train(Path(sys.argv[1]), Path(sys.argv[2]), 60 * float(sys.argv[3]))
