"""The network that ships: a vector for each word, then residual convolutions over the words."""

import random

import torch
from tags import TAGS
from torch import Tensor, nn
from torch.autograd.function import FunctionCtx
from torch.nn import functional
from units import FLAGS, MOST_PIECES, NGRAM_ROWS, NGRAMS

PIECE_WIDTH, NGRAM_WIDTH, HIDDEN, WIDTH = 64, 32, 256, 128
BLOCK_WIDTH, DILATIONS = 192, (1, 2, 4, 2, 1, 3, 1)
MARGIN = max(DILATIONS)
# A unit whose log odds of being in a name are this low after the early blocks skips the rest.
EARLY_BLOCKS, EXIT_BELOW = 2, -3.5
# What a layer reads is bounded, so that seven bits can hold it: hidden values, and the residual stream.
CEILING, LOWEST, HIGHEST = 6.0, -4.0, 63 / 16
PADDING = -1


class Student(nn.Module):
    def __init__(self, vectors: Tensor) -> None:
        super().__init__()
        self.vectors = torch.cat([torch.zeros_like(vectors[:1]), vectors])
        # It sees only pretrained vectors, so what it learns holds for subwords that training never met.
        self.piece = nn.Sequential(
            nn.Linear(vectors.shape[1], 128), nn.GELU(), nn.Linear(128, PIECE_WIDTH)
        )
        # What an earlier model knew of each subword, to which that adds.
        self.inherited = nn.Buffer(torch.zeros(len(self.vectors), PIECE_WIDTH).bfloat16())
        self.ngrams = nn.Parameter(torch.zeros(NGRAM_ROWS, NGRAM_WIDTH))
        self.word = nn.Linear(4 * PIECE_WIDTH + NGRAM_WIDTH + FLAGS, HIDDEN)
        self.project = nn.Linear(HIDDEN, WIDTH)
        self.convolutions = nn.ModuleList(nn.Linear(3 * WIDTH, BLOCK_WIDTH) for _ in DILATIONS)
        self.mixers = nn.ModuleList(nn.Linear(BLOCK_WIDTH, WIDTH) for _ in DILATIONS)
        self.early_head, self.head = nn.Linear(WIDTH, TAGS), nn.Linear(WIDTH, TAGS)
        self.noise = (torch.rand(1 << 24) > 0.1).bfloat16() / 0.9

    def dropout(self, x: Tensor) -> Tensor:
        """Drawing fresh random numbers would cost as much as a layer."""
        start = random.randrange(len(self.noise) - x.numel()) if self.training else 0
        return x * self.noise[start : start + x.numel()].view_as(x) if self.training else x

    def subwords(self, numbers: Tensor) -> Tensor:
        learnt = self.piece(self.dropout(self.vectors.index_select(0, numbers)))
        return torch.tanh(learnt.float() + self.inherited.index_select(0, numbers))

    def words(self, rows: Tensor, flags: Tensor) -> Tensor:
        count = len(rows)
        bits = (flags[:, None] >> torch.arange(FLAGS) & 1).bfloat16()
        distinct, pieces = rows[:, : 3 + MOST_PIECES].clamp(min=0).unique(return_inverse=True)
        table = self.subwords(whole_tiles(distinct))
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

    def forward(self, units: Tensor, rows: Tensor, flags: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """All units' logits after the early blocks, the places of those that go on, and their last logits."""
        with torch.autocast("cpu", torch.bfloat16):
            distinct, places = units.clamp(min=0).unique(return_inverse=True)
            distinct = whole_tiles(distinct)
            x = (
                self.words(rows[distinct].long(), flags[distinct])
                .float()
                .index_select(0, places)
                .bfloat16()
            )
            # Padding stays at the lowest value in every layer, so nothing passes through it.
            x = x - 1000 * (units == PADDING)[:, None].bfloat16()
            everywhere = Places(torch.arange(MARGIN, len(x) - MARGIN), len(x))
            for block in range(EARLY_BLOCKS):
                x = self.block(block, x, everywhere)
            early = self.early_head(functional.hardtanh(x, LOWEST, HIGHEST)).float()
            going_on = Places(self.in_doubt(early.detach(), units), len(x))
            for block in range(EARLY_BLOCKS, len(DILATIONS)):
                x = self.block(block, x, going_on)
            last = self.head(functional.hardtanh(x[going_on.rows], LOWEST, HIGHEST)).float()
        return early, going_on.rows, last

    def block(self, number: int, x: Tensor, places: "Places") -> Tensor:
        window = Window.apply(functional.hardtanh(x, LOWEST, HIGHEST), places, DILATIONS[number])
        hidden = functional.hardtanh(self.convolutions[number](window), 0, CEILING)
        return x + Spread.apply(self.mixers[number](self.dropout(hidden)), places)

    def in_doubt(self, logits: Tensor, units: Tensor) -> Tensor:
        odds = (logits[:, 1:].amax(1) - logits[:, 0]).masked_fill(units == PADDING, -torch.inf)
        # Training lets more go on, so that the late blocks learn from the near misses.
        least = EXIT_BELOW - (random.uniform(0.5, 2.5) if self.training else 0)
        count = min(-(-int((odds > least).sum()) // 128) * 128, int((units != PADDING).sum()))
        return odds.topk(count).indices.sort().values


def whole_tiles(numbers: Tensor) -> Tensor:
    """Few distinct shapes let the matrix library reuse its kernels."""
    return functional.pad(numbers, (0, -len(numbers) % 128))


class Places:
    """Some rows of the stream. With `slots`, their inverse, gradients are gathered too, which is quick."""

    def __init__(self, rows: Tensor, length: int) -> None:
        self.rows, self.slots = rows, torch.full((length,), len(rows))
        self.slots[rows] = torch.arange(len(rows))


class Window(torch.autograd.Function):
    """The row at each place, between those `step` before and after it."""

    @staticmethod
    def forward(context: FunctionCtx, x: Tensor, places: Places, step: int) -> Tensor:
        vars(context).update(slots=places.slots, step=step)
        rows = places.rows[:, None] + torch.tensor([-step, 0, step])
        return x.index_select(0, rows.flatten()).view(-1, 3 * WIDTH)

    @staticmethod
    def backward(context: FunctionCtx, *gradients: Tensor) -> tuple[Tensor, None, None]:
        slots, step = vars(context)["slots"], vars(context)["step"]
        parts = functional.pad(gradients[0], (0, 0, 0, 1)).view(-1, WIDTH)
        before, own, after = (
            parts.index_select(0, 3 * slots.roll((tap - 1) * step) + tap) for tap in range(3)
        )
        return own.add_(before).add_(after), None, None


class Spread(torch.autograd.Function):
    """Rows at their places, and zeros elsewhere."""

    @staticmethod
    def forward(context: FunctionCtx, x: Tensor, places: Places) -> Tensor:
        vars(context).update(rows=places.rows)
        return functional.pad(x, (0, 0, 0, 1)).index_select(0, places.slots)

    @staticmethod
    def backward(context: FunctionCtx, *gradients: Tensor) -> tuple[Tensor, None]:
        return gradients[0].index_select(0, vars(context)["rows"]), None
