"""Trains the network that ships, and writes its weights to WORK/student.pt as it goes.

usage: student.py WORK CPU_MINUTES [START_FROM]

START_FROM is an earlier student.pt, or a tagger.bin.
"""

import gc
import random
import sys
import time
from pathlib import Path

import torch
from corpora import LOC
from examples import Examples, load
from export import inherit
from feed import Feed
from network import PIECE_WIDTH, Student
from tags import IGNORE, TAGS, spans_of
from torch import Tensor
from torch.nn import functional
from units import NGRAM_ROWS

RATE = 6e-4
EARLY_WEIGHT = 0.25


def report(model: Student, feed: Feed, rows: Tensor, flags: Tensor) -> None:
    scores = {}
    model.eval()
    for corpus, sentences in feed.examples.dev.items():
        units, tags = feed.pack([[sentence] for sentence in sentences])
        with torch.no_grad():
            logits, places, last = model(units, rows, flags)
        guessed = logits.index_copy(0, places, last).argmax(1).masked_fill(tags == IGNORE, 0)
        found, wanted = ({s for s in spans_of(t.tolist()) if s[2] != LOC} for t in (guessed, tags))
        scores[corpus] = round(200 * len(found & wanted) / (len(found) + len(wanted)), 1)
    print(f"dev F1 {sum(scores.values()) / len(scores):.2f}", scores, flush=True)


def train(model: Student, examples: Examples, out: Path, seconds: float) -> None:
    feed = Feed(examples)
    gc.freeze()
    rows = torch.frombuffer(examples.rows, dtype=torch.int32).view(len(examples.flags), -1)
    flags = torch.frombuffer(examples.flags, dtype=torch.int64)
    # The last row is for units that nothing is learnt from.
    chances = torch.frombuffer(examples.chances, dtype=torch.float32).view(-1, TAGS)
    chances = functional.pad(chances, (0, 0, 0, 1))
    matrices = [p for p in model.parameters() if p.ndim == 2 and PIECE_WIDTH <= len(p) < NGRAM_ROWS]
    others = [p for p in model.parameters() if all(p is not matrix for matrix in matrices)]
    optimisers = [
        torch.optim.Muon(matrices, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0.05, fused=True),
    ]
    # A running mean of the weights is what is kept: it is better at every stage.
    kept = Student(model.vectors[1:])
    kept.load_state_dict(model.state_dict())
    start, seen, mean, step = time.process_time(), 0, 1.0, 0
    while (progress := (time.process_time() - start) / seconds) < 1:
        units, tags = feed.batch()
        early, places, last = model(units, rows, flags)
        wanted = chances[tags.clamp(min=-1)]
        loss = functional.cross_entropy(last, wanted[places], reduction="sum")
        loss += EARLY_WEIGHT * functional.cross_entropy(early, wanted, reduction="sum")
        loss /= len(tags)
        model.zero_grad()
        torch.autograd.backward(loss)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = RATE * min(
                (step + 1) / 50, 1, 0.02 + (1 - progress) / 0.8
            )
            optimiser.step()
        if step % 10 == 0:
            for average, parameter in zip(kept.parameters(), model.parameters(), strict=True):
                average.data.lerp_(parameter.data, max(0.03, 60 / (step + 60)))
        step, seen, mean = step + 1, seen + len(units), 0.99 * mean + 0.01 * loss.item()
        if step % 500 == 0:
            print(
                f"{progress:.3f} step {step} loss {mean:.4f} {seen / time.process_time():.0f} units/s,"
                f" {len(places) / len(units):.0%} go on"
            )
            torch.save(kept.state_dict(), out)
        if step % 2000 == 500:
            report(kept, feed, rows, flags)
    torch.save(kept.state_dict(), out)
    report(kept, feed, rows, flags)


def main(work: Path, minutes: float, start_from: list[str]) -> None:
    model = Student(torch.load(work / "vectors.pt"))
    for path in map(Path, start_from):
        if path.suffix == ".bin":
            inherit(model, path)
        else:
            model.load_state_dict(torch.load(path))
    gc.disable()
    train(model, load(work / "examples.pickle"), work / "student.pt", 60 * minutes)


if __name__ == "__main__":
    random.seed(1)
    torch.manual_seed(1)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    main(Path(sys.argv[1]), float(sys.argv[2]), sys.argv[3:])
