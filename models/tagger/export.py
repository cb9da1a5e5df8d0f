"""Writes the trained student as the two model files that the annotator embeds, in integers.

usage: export.py WORK STUDENT OUT_DIR
"""

import pickle
import struct
import sys
from pathlib import Path

import torch
from student import CEILING, DILATIONS, Student
from torch import Tensor, nn
from units import Reader
from xxhash import xxh3_64_intdigest

ONE = 1 << 16  # A sum of this much is one step of an activation.
INPUT_STEP, HIDDEN_STEP, STREAM_STEP, SCORE_STEP = 1 / 63, CEILING / 127, 1 / 16, 1 / 64
ZERO, TILE = 64, 64


def counted(data: bytes, width: int = 1) -> bytes:
    return struct.pack("<Q", len(data) // width) + data


def write_model(path: Path, kind: str, version: int, body: bytes) -> None:
    path.write_bytes(
        f"coreflow {kind} {version}\n".encode() + struct.pack("<Q", xxh3_64_intdigest(body)) + body
    )


def static_table(entries: dict[str, bytes], check_bytes: int, slots: int) -> bytes:
    """A `StaticTable` of the core crate."""
    table: list[bytes | None] = [None] * slots
    for key, value in sorted(
        (xxh3_64_intdigest(word.encode()), value) for word, value in entries.items()
    ):
        slot = (key >> 32) * slots >> 32
        while table[slot]:
            slot = (slot + 1) % slots
        table[slot] = max(key % (1 << 8 * check_bytes), 1).to_bytes(check_bytes, "little") + value
    free = bytes(len(next(filter(None, table))))
    return counted(b"".join(slot or free for slot in table))


def as_bytes(values: Tensor, kind: torch.dtype) -> bytes:
    return bytes(values.round().to(kind).contiguous().numpy().tobytes())


def layer(
    linear: nn.Linear,
    steps: tuple[float, float],
    dilation: int = 0,
    zero: int = 0,
    adds: bool = False,
) -> bytes:
    """`steps` are those of its inputs and outputs, and `zero` is the input that stands for 0."""
    padding = -linear.out_features % TILE
    weights = (
        nn.functional.pad(linear.weight.double(), (0, 0, 0, padding)) * steps[0] / steps[1] * ONE
    )
    multipliers = (weights.abs().amax(1) / 127).ceil().clamp(min=1)
    weights = (weights / multipliers[:, None]).round()
    biases = nn.functional.pad(linear.bias.double(), (0, padding)) / steps[1] * ONE
    # The half makes shifts round to the nearest. The residual stream, to which a layer `adds`, already holds it.
    biases += ONE / 2 * (not adds) - zero * weights.sum(1) * multipliers
    tiled = weights.view(len(weights) // TILE, TILE, -1, 4).transpose(1, 2)
    numbers = (counted(as_bytes(values, torch.int32), 4) for values in (multipliers, biases))
    return struct.pack("<I", dilation) + counted(as_bytes(tiled, torch.int8)) + b"".join(numbers)


def refresh_samples(reader: Reader) -> None:
    """Gives each sample text the checksum of its features, which the annotator's tests must arrive at too."""
    path = Path(__file__).with_name("samples.tsv")
    rows = []
    for text in (row.split("\t")[-1] for row in path.read_text(encoding="utf-8").splitlines()):
        features = (reader.features(unit) for unit, _, _ in reader.units(text))
        numbers = [
            n for f in features for n in (f.first, f.last, f.lowered, *f.pieces, *f.ngrams, f.flags)
        ]
        rows.append(f"{xxh3_64_intdigest(struct.pack(f'<{len(numbers)}Q', *numbers))}\t{text}\n")
    path.write_text("".join(rows), encoding="utf-8")


def main(work: Path, trained: Path, out: Path) -> None:
    costs, facts = pickle.loads((work / "vocabulary.pickle").read_bytes())
    refresh_samples(Reader(costs, facts))
    subwords = {
        piece: struct.pack("<I", n)[:3] + struct.pack("<H", costs[piece])
        for n, piece in enumerate(costs, 1)
    }
    words = {word: struct.pack("<H", value) for word, value in facts.items()}
    # Most look-ups of subwords miss, and a miss is quick only in a sparse table.
    tables = static_table(subwords, 4, len(subwords) * 2) + static_table(
        words, 2, len(words) * 3 // 2
    )
    write_model(out / "tagger-vocabulary.bin", "tagger-vocabulary", 1, tables)

    model = Student(torch.load(work / "vectors.pt"))
    model.load_state_dict(torch.load(trained))
    vectors = torch.cat([model.piece(rows.float()) for rows in model.vectors.split(8192)])
    layers = [
        layer(model.word, (INPUT_STEP, HIDDEN_STEP), zero=ZERO),
        layer(model.project, (HIDDEN_STEP, STREAM_STEP)),
    ]
    for convolution, mixer, dilation in zip(
        model.convolutions, model.mixers, DILATIONS, strict=True
    ):
        layers.append(layer(convolution, (STREAM_STEP, HIDDEN_STEP), dilation, ZERO))
        layers.append(layer(mixer, (HIDDEN_STEP, STREAM_STEP), adds=True))
    layers.append(layer(model.head, (STREAM_STEP, SCORE_STEP), zero=ZERO))
    body = counted(as_bytes(vectors / INPUT_STEP + ZERO, torch.uint8))
    body += counted(as_bytes((model.ngrams / INPUT_STEP).clamp(-127, 127), torch.int8))
    write_model(
        out / "tagger.bin", "tagger", 2, body + struct.pack("<Q", len(layers)) + b"".join(layers)
    )


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    main(Path(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]))
