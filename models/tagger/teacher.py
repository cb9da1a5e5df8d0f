"""Fine-tunes the lower layers of XLM-RoBERTa as a name tagger. It only ever labels text for the student.

usage: teacher.py DATA WORK CPU_MINUTES
"""

import math
import random
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import torch
from corpora import LABELS, TYPES, Span, read_conll
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

ENCODER = "FacebookAI/xlm-roberta-base"
WIDTH, HEADS, PAD = 768, 12, 1
# Names are best read from the middle layers, and the lowest gain nothing from training.
LAYERS, FROZEN = 8, 4
IGNORE = -100
# Each corpus's share of the training. Most goes to the languages that the teacher is to label.
SHARES = {
    "iahlt/he": 1.5, "parstwiner/fa": 2.0, "perdt/fa": 0.7, "klue/ko": 2.0, "uner-gsdsimp/zh": 1.7,
    "uner-gsd/zh": 0.4, "hiner/hi": 1.0, "newsfane/ar": 2.2, "aqmar/ar": 0.5, "factrueval/ru": 1.2,
    "kpwr/pl": 1.0, "uner-set-hr/hr": 1.0, "winer/fr": 1.0, "ancora/es": 0.5, "germeval/de": 0.7,
    "stockmark/ja": 0.7, "docred/en": 0.5, "norne/no": 0.4, "nerkor/hu": 0.3, "uner-bosque/pt": 0.4,
}  # fmt: skip

Example = tuple[list[int], list[int], int]  # Subwords, their labels, and the corpus.


def pretrained() -> dict[str, Tensor]:
    weights = load_file(hf_hub_download(ENCODER, "model.safetensors"))
    return {name.removeprefix("roberta."): value for name, value in weights.items()}


def tokenizer() -> Tokenizer:
    return Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))


class Layer(nn.Module):
    def __init__(self, weights: dict[str, Tensor], prefix: str) -> None:
        super().__init__()
        self.qkv, self.mix = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.up, self.down = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.first_norm, self.second_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        sources = {
            "qkv": ["attention.self.query", "attention.self.key", "attention.self.value"],
            "mix": ["attention.output.dense"],
            "first_norm": ["attention.output.LayerNorm"],
            "up": ["intermediate.dense"],
            "down": ["output.dense"],
            "second_norm": ["output.LayerNorm"],
        }
        self.load_state_dict(
            {
                f"{ours}.{part}": torch.cat([weights[f"{prefix}.{name}.{part}"] for name in theirs])
                for ours, theirs in sources.items()
                for part in ("weight", "bias")
            }
        )

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        query, key, value = self.qkv(x).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        attended = (
            functional.scaled_dot_product_attention(query, key, value, mask)
            .transpose(1, 2)
            .flatten(2)
        )
        x = self.first_norm(x + self.mix(attended))
        out: Tensor = self.second_norm(x + self.down(functional.gelu(self.up(x))))
        return out


class Teacher(nn.Module):
    """Each corpus adds a head of its own to the shared one, which takes up its peculiar conventions."""

    def __init__(self) -> None:
        super().__init__()
        weights = pretrained()
        self.words = weights["embeddings.word_embeddings.weight"].bfloat16()
        self.positions = weights["embeddings.position_embeddings.weight"][PAD + 1 :]
        self.positions = self.positions + weights["embeddings.token_type_embeddings.weight"]
        self.norm = [weights[f"embeddings.LayerNorm.{part}"].clone() for part in ("weight", "bias")]
        self.layers = nn.ModuleList(Layer(weights, f"encoder.layer.{n}") for n in range(LAYERS))
        for layer in self.layers[:FROZEN]:
            layer.requires_grad_(False)
        self.head = nn.Linear(WIDTH, LABELS)
        self.corpus_heads = nn.Parameter(torch.zeros(len(SHARES), WIDTH, LABELS))
        self.bfloat16()

    def states(self, ids: Tensor, depth: int) -> list[Tensor]:
        """The subwords' vectors before the first layer and after each."""
        x = self.words[ids].float() + self.positions[: ids.shape[1]]
        x = functional.layer_norm(x, (WIDTH,), *self.norm).bfloat16()
        states, mask = [x], (ids != PAD)[:, None, None, :]
        for layer in self.layers[:depth]:
            states.append(layer(states[-1], mask))
        return states

    def forward(self, ids: Tensor, corpora: Tensor | None = None) -> Tensor:
        x = functional.dropout(self.states(ids, LAYERS)[-1], 0.1, self.training)
        logits: Tensor = self.head(x)
        if corpora is not None:
            logits = logits + x @ self.corpus_heads[corpora]
        return logits.float()


def label_offsets(text: str, offsets: list[tuple[int, int]], spans: list[Span]) -> list[int]:
    labels = [0 if text[start:end].strip() else IGNORE for start, end in offsets]
    for first, last, kind in spans:
        inside = [
            n
            for n, (start, end) in enumerate(offsets)
            if start < last and end > first and labels[n] != IGNORE
        ]
        for n in inside:
            labels[n] = 1 + 2 * kind + (n != inside[0])
    return labels


def padded(rows: list[list[int]], filler: int) -> Tensor:
    # Few distinct shapes let the matrix library reuse its kernels.
    length = math.ceil(max(map(len, rows)) / 4) * 4
    return torch.tensor([row + [filler] * (length - len(row)) for row in rows])


def by_length(lengths: list[int], subwords: int) -> Iterator[list[int]]:
    """Batches of rows of like length, each of about `subwords` subwords."""
    batch: list[int] = []
    for n in sorted(range(len(lengths)), key=lengths.__getitem__):
        batch.append(n)
        if len(batch) * lengths[n] >= subwords:
            yield batch
            batch = []
    if batch:
        yield batch


def examples(data: Path, subwords: int) -> list[Example]:
    """About `subwords` subwords, shared among the corpora by weight. Most sentences without a name are left out."""
    split = tokenizer()
    chosen = []
    for index, (corpus, weight) in enumerate(SHARES.items()):
        sentences = read_conll(data, corpus, "train")
        random.shuffle(sentences)
        left = subwords * weight / sum(SHARES.values())
        for sentence in sentences:
            if all(TYPES[kind] == "LOC" for _, _, kind in sentence.spans) and random.random() < 0.7:
                continue
            encoded = split.encode(sentence.text)
            if len(encoded.ids) <= 128:
                chosen.append(
                    (
                        encoded.ids,
                        label_offsets(sentence.text, encoded.offsets, sentence.spans),
                        index,
                    )
                )
                left -= len(encoded.ids)
            if left < 0:
                break
    return chosen


def train(data: Path, work: Path, seconds: float) -> None:
    rows: list[Example] = examples(data, int(seconds * 1200))
    random.shuffle(rows)
    batches = list(by_length([len(row[0]) for row in rows], 560))
    model = Teacher()
    # The model computes in bfloat16, which is too coarse to add small updates to.
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    exact = [parameter.detach().float() for parameter in trained]
    for copy in exact:
        copy.grad = torch.zeros_like(copy)
    optimiser = torch.optim.AdamW(exact, betas=(0.9, 0.99), weight_decay=0.01, fused=True)
    start, seen, mean, step = time.process_time(), 0, 1.0, 0
    while (progress := (time.process_time() - start) / seconds) < 1:
        if step % len(batches) == 0:
            random.shuffle(batches)
        batch = [rows[n] for n in batches[step % len(batches)]]
        ids, labels = (
            padded([row[0] for row in batch], PAD),
            padded([row[1] for row in batch], IGNORE),
        )
        # The last steps train the shared head alone, as labelling uses it.
        corpora = torch.tensor([row[2] for row in batch]) if step % 3 and progress < 0.97 else None
        loss = functional.cross_entropy(model(ids, corpora).flatten(0, 1), labels.flatten())
        gradients = torch.autograd.grad(loss, trained, allow_unused=True, materialize_grads=True)
        optimiser.param_groups[0]["lr"] = 1.5e-4 * min(progress / 0.04 + 0.01, 1 - progress)
        with torch.no_grad():
            for copy, gradient in zip(exact, gradients, strict=True):
                assert copy.grad is not None
                copy.grad.copy_(gradient)
            optimiser.step()
            for parameter, copy in zip(trained, exact, strict=True):
                parameter.copy_(copy)
        step, seen, mean = step + 1, seen + ids.numel(), 0.98 * mean + 0.02 * loss.item()
        if step % 25 == 0:
            print(
                f"{progress:.3f} step {step} loss {mean:.4f} {seen / progress / seconds:.0f} subwords/s",
                flush=True,
            )
        if step % 500 == 0:
            torch.save(model.state_dict(), work / "teacher.pt")
    torch.save(model.state_dict(), work / "teacher.pt")


if __name__ == "__main__":
    random.seed(1)
    torch.manual_seed(1)
    torch.set_num_threads(1)
    train(Path(sys.argv[1]), Path(sys.argv[2]), 60 * float(sys.argv[3]))
