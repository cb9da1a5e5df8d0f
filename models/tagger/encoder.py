"""The lower layers of XLM-RoBERTa, in bfloat16."""

import math
from collections.abc import Iterator

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

ENCODER = "FacebookAI/xlm-roberta-base"
WIDTH, HEADS, PAD = 768, 12, 1
# Names are best read from the middle layers, and the lowest gain nothing from training.
LAYERS, FROZEN = 8, 4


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


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        saved = load_file(hf_hub_download(ENCODER, "model.safetensors"))
        weights = {name.removeprefix("roberta."): value for name, value in saved.items()}
        self.words = weights["embeddings.word_embeddings.weight"].bfloat16()
        self.positions = weights["embeddings.position_embeddings.weight"][PAD + 1 :]
        self.positions = self.positions + weights["embeddings.token_type_embeddings.weight"]
        self.norm = [weights[f"embeddings.LayerNorm.{part}"].clone() for part in ("weight", "bias")]
        self.layers = nn.ModuleList(Layer(weights, f"encoder.layer.{n}") for n in range(LAYERS))
        for layer in self.layers[:FROZEN]:
            layer.requires_grad_(False)

    def forward(self, ids: Tensor, hints: Tensor, depth: int = LAYERS) -> list[Tensor]:
        """The subwords' vectors before the first layer and after each. The trained layers read the hints too."""
        x = self.words[ids].float() + self.positions[: ids.shape[1]]
        x = functional.layer_norm(x, (WIDTH,), *self.norm).bfloat16()
        states, mask = [x], (ids != PAD)[:, None, None, :]
        for n, layer in enumerate(self.layers[:depth]):
            states.append(layer(states[-1] + hints if n == FROZEN else states[-1], mask))
        return states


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
