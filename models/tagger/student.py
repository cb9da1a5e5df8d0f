"""Trains the network that ships: a vector for each word, then residual convolutions over the words.

usage: student.py WORK EXAMPLES OUT CPU_MINUTES [START_FROM]
"""

import gc
import random
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

import numpy as np
import torch
from corpora import LABELLED, UNSPACED, Span
from examples import LOC, PER, Example, Examples, load
from torch import Tensor, nn
from torch.nn import functional
from units import FLAGS, MARK, MOST_PIECES, NGRAM_ROWS, NGRAMS

PIECE_WIDTH, NGRAM_WIDTH, HIDDEN, WIDTH = 64, 32, 256, 128
BLOCK_WIDTH, DILATIONS = 192, (1, 2, 4, 2, 1)
TAGS = 13  # Outside, then the beginning, inside, end and whole of each type.
# What a layer reads is bounded, so that seven bits can hold it: hidden values, and the residual stream.
CEILING, LOWEST, HIGHEST = 6.0, -4.0, 63 / 16
# Lower-case words further than this from any possible name are not read.
READ_BEFORE, READ_AFTER = 3, 4
LINE_UNIT, GAP_UNIT, PADDING, IGNORE = 0, 1, -1, -100
BATCH_UNITS = 5000
# These count for more, and have more of their names swapped.
FEW_LABELS = {"ar": 1.5, "fa": 3.0, "he": 2.5, "ko": 1.0, "zh": 1.5}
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


class Student(nn.Module):
    def __init__(self, vectors: Tensor) -> None:
        super().__init__()
        self.vectors = torch.cat([torch.zeros_like(vectors[:1]), vectors])
        # It sees only pretrained vectors, so what it learns holds for subwords that training never met.
        self.piece = nn.Sequential(
            nn.Linear(vectors.shape[1], 192), nn.GELU(), nn.Linear(192, PIECE_WIDTH), nn.Tanh()
        )
        self.ngrams = nn.Parameter(torch.zeros(NGRAM_ROWS, NGRAM_WIDTH))
        self.word = nn.Linear(4 * PIECE_WIDTH + NGRAM_WIDTH + FLAGS, HIDDEN)
        self.project = nn.Linear(HIDDEN, WIDTH)
        self.convolutions = nn.ModuleList(nn.Linear(3 * WIDTH, BLOCK_WIDTH) for _ in DILATIONS)
        self.mixers = nn.ModuleList(nn.Linear(BLOCK_WIDTH, WIDTH) for _ in DILATIONS)
        self.head = nn.Linear(WIDTH, TAGS)
        self.noise = (torch.rand(4 * BATCH_UNITS * 512) > 0.1).bfloat16() / 0.9

    def dropout(self, x: Tensor) -> Tensor:
        """Drawing fresh random numbers would cost as much as a layer."""
        start = random.randrange(len(self.noise) - x.numel()) if self.training else 0
        return x * self.noise[start : start + x.numel()].view_as(x) if self.training else x

    def words(self, rows: Tensor, flags: Tensor) -> Tensor:
        count = len(rows)
        bits = (flags[:, None] >> torch.arange(FLAGS) & 1).bfloat16()
        distinct, pieces = rows[:, : 3 + MOST_PIECES].clamp(min=0).unique(return_inverse=True)
        table = self.piece(self.dropout(self.vectors.index_select(0, distinct))).float()
        present = rows[:, 3 : 3 + MOST_PIECES] >= 0
        starts = present.sum(1).cumsum(0) - present.sum(1)
        mean = functional.embedding_bag(pieces[:, 3:][present], table, starts)
        subwords = torch.cat(
            [table.index_select(0, pieces[:, :3].flatten()).view(count, -1), mean], 1
        ).bfloat16()
        ngram_rows = rows[:, -NGRAMS:]
        if self.training:
            # Each kind of evidence is hidden now and then, so that the others learn to do without it.
            ngram_rows = (
                ngram_rows * (torch.rand(count, 1) > 0.3) * (torch.rand(count, NGRAMS) > 0.2)
            )
            subwords = subwords * (torch.rand(count, 1) > 0.05)
            bits[:, 28:] *= torch.rand(count, 1) > 0.2
        used = ngram_rows > 0
        ngrams = functional.embedding_bag(
            ngram_rows[used], self.ngrams, used.sum(1).cumsum(0) - used.sum(1), mode="sum"
        )
        x = torch.cat([subwords, ngrams.clamp(-1, 1).bfloat16(), bits], 1)
        hidden = self.dropout(functional.hardtanh(self.word(x), 0, CEILING))
        return functional.hardtanh(self.project(hidden), -127 / 16, 127 / 16)

    def forward(self, units: Tensor, rows: Tensor, flags: Tensor) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            distinct, places = units.clamp(min=0).unique(return_inverse=True)
            x = (
                self.words(rows[distinct].long(), flags[distinct])
                .float()
                .index_select(0, places)
                .bfloat16()
            )
            # Padding stays at the lowest value in every layer, so nothing passes through it.
            x = x - 1000 * (units == PADDING)[:, None].bfloat16()
            for convolution, mixer, step in zip(
                self.convolutions, self.mixers, DILATIONS, strict=True
            ):
                hidden = convolution(Window.apply(functional.hardtanh(x, LOWEST, HIGHEST), step))
                x = x + mixer(self.dropout(functional.hardtanh(hidden, 0, CEILING)))
            logits: Tensor = self.head(functional.hardtanh(x, LOWEST, HIGHEST))
        return logits.float()


class Window(torch.autograd.Function):
    """Each row between those `step` before and after it. The rows at both ends must be padding."""

    @staticmethod
    def forward(context: torch.autograd.function.FunctionCtx, x: Tensor, step: int) -> Tensor:
        vars(context)["step"] = step
        out = x.new_empty(len(x), 3, WIDTH)
        out[:step, 0], out[-step:, 2] = 0, 0
        out[step:, 0], out[:, 1], out[:-step, 2] = x[:-step], x, x[step:]
        return out.flatten(1)

    @staticmethod
    def backward(
        context: torch.autograd.function.FunctionCtx, *gradients: Tensor
    ) -> tuple[Tensor, None]:
        step, parts = vars(context)["step"], gradients[0].unflatten(1, (3, WIDTH))
        out = parts[:, 1].clone()
        out[:-step] += parts[step:, 0]
        out[step:] += parts[:-step, 2]
        return out, None


class Feed:
    """Short documents of sentences from one source, with some names swapped and some lines made headlines."""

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
            LABELLED.get(source, 2.0 if "wikinews/en" in source else 0.7) for source in self.sources
        ]
        weights = [
            weight * FEW_LABELS.get(source[-2:], 1)
            for weight, source in zip(weights, self.sources, strict=True)
        ]
        self.shares = list(
            accumulate(
                (w * size) ** 0.6 / n for w, size, n in zip(weights, sizes, lengths, strict=True)
            )
        )

    def other_name(self, language: str, kind: int) -> list[int] | None:
        if language in LATIN and kind == PER and random.random() < 0.5:
            language = random.choice(LATIN)
        listed = self.examples.names.get((language, kind))
        pool = listed if listed and random.random() < 0.6 else self.seen.get((language, kind))
        name = random.choice(pool) if pool else None
        is_surname = name and kind == PER and language not in UNSPACED and random.random() < 0.25
        return name[-1:] if name and is_surname and self.candidates[name[-1]] else name

    def sentence(self, source: str) -> Example:
        rows, headlines = self.examples.train[source], self.examples.headlines[source]
        if len(headlines) > 50 and random.random() < 0.06:
            units, names, unsure = random.choice(headlines)
            return [LINE_UNIT, *units, LINE_UNIT], shifted(names, 1), shifted(unsure, 1)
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
        stream, tags = [PADDING] * max(DILATIONS), [IGNORE] * max(DILATIONS)
        for document in documents:
            stream.append(LINE_UNIT)
            tags.append(0)
            for units, names, unsure in document:
                own = [0] * len(units)
                for start, end, kind in names:
                    first = 1 + 4 * kind
                    own[start:end] = (
                        [first, *[first + 1] * (end - start - 2), first + 2]
                        if end > start + 1
                        else [first + 3]
                    )
                for start, end, _ in unsure:
                    own[start:end] = [IGNORE] * (end - start)
                stream += units
                tags += own
            stream += [LINE_UNIT] + [PADDING] * max(DILATIONS)
            tags += [0] + [IGNORE] * max(DILATIONS)
        all_units, all_tags = np.array(stream), np.array(tags)
        near = np.convolve(self.candidates[all_units], np.ones(READ_BEFORE + READ_AFTER + 1))
        read = (near[READ_BEFORE : READ_BEFORE + len(stream)] > 0) | (all_units == PADDING)
        kept = (read | np.roll(read, 1)) & ~(
            (all_units == LINE_UNIT) & (np.roll(all_units, 1) == LINE_UNIT) & read
        )
        all_units[~read], all_tags[~read] = GAP_UNIT, IGNORE
        # Few distinct shapes let the matrix library reuse its kernels.
        more = (0, -int(kept.sum()) % 64)
        return (
            torch.from_numpy(np.pad(all_units[kept], more, constant_values=PADDING)),
            torch.from_numpy(np.pad(all_tags[kept], more, constant_values=IGNORE)),
        )


def shifted(spans: list[Span], by: int) -> list[Span]:
    return [(start + by, end + by, kind) for start, end, kind in spans]


def spans_of(tags: list[int]) -> set[Span]:
    """The well-formed people and organisations."""
    spans, start = set(), -1
    for n, tag in enumerate(tags):
        kind, part = divmod(tag - 1, 4)
        if tag <= 0 or part in (0, 3) or (start >= 0 and (tags[start] - 1) // 4 != kind):
            start = n if tag > 0 and part in (0, 3) else -1
        if start >= 0 and part >= 2:
            spans.add((start, n + 1, kind))
            start = -1
    return {span for span in spans if span[2] != LOC}


def report(model: Student, feed: Feed, rows: Tensor, flags: Tensor) -> None:
    scores = {}
    model.eval()
    for corpus, sentences in feed.examples.dev.items():
        units, tags = feed.pack([[sentence] for sentence in sentences])
        with torch.no_grad():
            guessed = model(units, rows, flags).argmax(1).masked_fill(tags == IGNORE, 0)
        found, wanted = spans_of(guessed.tolist()), spans_of(tags.tolist())
        scores[corpus] = round(200 * len(found & wanted) / (len(found) + len(wanted)), 1)
    print(f"dev F1 {sum(scores.values()) / len(scores):.2f}", scores, flush=True)


def train(model: Student, examples: Examples, out: Path, seconds: float) -> None:
    feed = Feed(examples)
    gc.freeze()
    rows = torch.frombuffer(examples.rows, dtype=torch.int32).view(len(examples.flags), -1)
    flags = torch.frombuffer(examples.flags, dtype=torch.int64)
    matrices = [p for p in model.parameters() if p.ndim == 2 and PIECE_WIDTH <= len(p) < NGRAM_ROWS]
    others = [p for p in model.parameters() if all(p is not matrix for matrix in matrices)]
    optimisers = [
        torch.optim.Muon(matrices, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0.05, fused=True),
    ]
    # A running mean of the weights is what is kept: it is better at every stage.
    kept = Student(model.vectors[1:])
    start, seen, mean, step = time.process_time(), 0, 1.0, 0
    while (progress := (time.process_time() - start) / seconds) < 1:
        units, tags = feed.batch()
        loss = functional.cross_entropy(model(units, rows, flags), tags)
        model.zero_grad()
        torch.autograd.backward(loss)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = 2.5e-3 * min(
                (step + 1) / 50, 1, 0.02 + (1 - progress) / 0.8
            )
            optimiser.step()
        if step % 10 == 0:
            for average, parameter in zip(kept.parameters(), model.parameters(), strict=True):
                average.data.lerp_(parameter.data, max(0.03, 60 / (step + 60)))
        step, seen, mean = step + 1, seen + len(units), 0.99 * mean + 0.01 * loss.item()
        if step % 1000 == 0:
            print(
                f"{progress:.3f} step {step} loss {mean:.4f} {seen / progress / seconds:.0f} units/s"
            )
            torch.save(kept.state_dict(), out)
            report(kept, feed, rows, flags)
    torch.save(kept.state_dict(), out)
    report(kept, feed, rows, flags)


def main(work: Path, examples: Path, out: Path, minutes: float, start_from: list[str]) -> None:
    model = Student(torch.load(work / "vectors.pt"))
    for path in start_from:
        model.load_state_dict(torch.load(path))
    gc.disable()
    train(model, load(examples), out, 60 * minutes)


if __name__ == "__main__":
    random.seed(1)
    torch.manual_seed(1)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    main(Path(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]), float(sys.argv[4]), sys.argv[5:])
