"""Writes the trained student as the two model files that the annotator embeds, in integers, and reads one back.

usage: export.py WORK OUT_DIR
"""

import struct
import sys
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import torch
from network import CEILING, DILATIONS, EARLY_BLOCKS, EXIT_BELOW, Student
from torch import Tensor, nn
from units import Reader
from xxhash import xxh3_64_intdigest

ONE = 1 << 16  # A sum of this much is one step of an activation.
INPUT_STEP, HIDDEN_STEP, STREAM_STEP, SCORE_STEP = 1 / 63, CEILING / 127, 1 / 16, 1 / 64
ZERO, TILE = 64, 64
# The AVX2 kernel adds the products of this many quads of weights in 16 bits. See `Layer::run`.
RUN, MOST_IN_RUN = 16, 32767 // 127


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


@dataclass
class Layer:
    """A layer of the student, and how the file holds it."""

    linear: nn.Linear
    steps: tuple[float, float]  # Those of its inputs and outputs.
    dilation: int = 0
    zero: int = 0  # The input that stands for 0.
    adds: bool = False

    def offsets(self, weights: Tensor) -> Tensor:
        # The half makes shifts round to the nearest. The residual stream, to which a layer `adds`, already holds it.
        return ONE / 2 * (not self.adds) - self.zero * weights.sum(1)

    def write(self) -> bytes:
        padding = -self.linear.out_features % TILE
        exact = nn.functional.pad(self.linear.weight.double(), (0, 0, 0, padding))
        exact *= self.steps[0] / self.steps[1] * ONE
        multipliers = (exact.abs().amax(1) / 127).ceil().clamp(min=1)
        while (
            over := heaviest_run(weights := (exact / multipliers[:, None]).round()) > MOST_IN_RUN
        ).any():
            multipliers = (multipliers * (1 + 0.02 * over)).ceil()
        biases = nn.functional.pad(self.linear.bias.double(), (0, padding)) / self.steps[1] * ONE
        biases += self.offsets(weights * multipliers[:, None])
        tiled = weights.view(len(weights) // TILE, TILE, -1, 4).transpose(1, 2)
        numbers = (counted(as_bytes(values, torch.int32), 4) for values in (multipliers, biases))
        return (
            struct.pack("<I", self.dilation)
            + counted(as_bytes(tiled, torch.int8))
            + b"".join(numbers)
        )

    def read(self, file: BytesIO) -> None:
        assert struct.unpack("<I", file.read(4)) == (self.dilation,)
        tiled, multipliers, biases = (
            read_counted(file, t) for t in (torch.int8, torch.int32, torch.int32)
        )
        weights = (
            tiled.view(len(biases) // TILE, -1, TILE, 4).transpose(1, 2).reshape(len(biases), -1)
        )
        weights *= multipliers[:, None]
        used = self.linear.out_features
        self.linear.weight.data.copy_(weights[:used] * self.steps[1] / self.steps[0] / ONE)
        self.linear.bias.data.copy_((biases - self.offsets(weights))[:used] * self.steps[1] / ONE)


def heaviest_run(weights: Tensor) -> Tensor:
    """For each output, the most that weights of one sign come to in one 16-bit sum."""
    padded = nn.functional.pad(weights, (0, -weights.shape[1] % (4 * RUN)))
    runs = padded.view(len(weights), -1, RUN, 2, 2)
    return torch.maximum(*((sign * runs).clamp(min=0).sum((2, 4)).amax((1, 2)) for sign in (1, -1)))


def read_counted(file: BytesIO, kind: torch.dtype) -> Tensor:
    (count,) = struct.unpack("<Q", file.read(8))
    return torch.frombuffer(bytearray(file.read(count * kind.itemsize)), dtype=kind).double()


def layers(model: Student) -> list[Layer]:
    found = [
        Layer(model.word, (INPUT_STEP, HIDDEN_STEP), zero=ZERO),
        Layer(model.project, (HIDDEN_STEP, STREAM_STEP)),
    ]
    for convolution, mixer, dilation in zip(
        model.convolutions, model.mixers, DILATIONS, strict=True
    ):
        found.append(Layer(convolution, (STREAM_STEP, HIDDEN_STEP), dilation, ZERO))
        found.append(Layer(mixer, (HIDDEN_STEP, STREAM_STEP), adds=True))
    return [*found, head(model.head)]


def head(linear: nn.Linear) -> Layer:
    return Layer(linear, (STREAM_STEP, SCORE_STEP), zero=ZERO)


def inherit(model: Student, path: Path) -> None:
    """Takes a model file's weights. Blocks that it lacks start out adding nothing."""
    file = BytesIO(path.read_bytes())
    file.readline(), file.read(8)
    vectors = (read_counted(file, torch.uint8) - ZERO) * INPUT_STEP
    model.inherited.copy_(vectors.clamp(-0.995, 0.995).atanh().view_as(model.inherited))
    model.ngrams.data.copy_(read_counted(file, torch.int8).view_as(model.ngrams) * INPUT_STEP)
    for linear in [model.piece[-1], *model.mixers]:
        linear.weight.data.zero_(), linear.bias.data.zero_()
    (count,) = struct.unpack("<Q", file.read(8))
    for layer in [*layers(model)[: count - 1], head(model.head)]:
        layer.read(file)
    if file.read(1) == b"\1":
        head(model.early_head).read(file)
    else:
        model.early_head.load_state_dict(model.head.state_dict())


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


def main(work: Path, out: Path) -> None:
    reader = Reader.load(work)
    refresh_samples(reader)
    subwords = {
        piece: struct.pack("<I", n)[:3] + struct.pack("<H", reader.costs[n])
        for piece, n in reader.numbers.items()
    }
    words = {word: struct.pack("<H", value) for word, value in reader.facts.items()}
    # Most look-ups of subwords miss, and a miss is quick only in a sparse table.
    tables = static_table(subwords, 4, len(subwords) * 2) + static_table(
        words, 2, len(words) * 3 // 2
    )
    write_model(out / "tagger-vocabulary.bin", "tagger-vocabulary", 1, tables)

    model = Student(torch.load(work / "vectors.pt")).eval()
    model.load_state_dict(torch.load(work / "student.pt"))
    with torch.autocast("cpu", torch.bfloat16):
        vectors = torch.cat(
            [model.subwords(n) for n in torch.arange(len(model.vectors)).split(8192)]
        )
    body = counted(as_bytes(vectors / INPUT_STEP + ZERO, torch.uint8))
    body += counted(as_bytes((model.ngrams / INPUT_STEP).clamp(-127, 127), torch.int8))
    body += struct.pack("<Q", len(layers(model))) + b"".join(part.write() for part in layers(model))
    body += b"\1" + head(model.early_head).write()
    body += struct.pack("<Ii", EARLY_BLOCKS, round(EXIT_BELOW / SCORE_STEP))
    # `coreflow train tagger --held-out` fits the weights of the score.
    write_model(out / "tagger.bin", "tagger", 3, body + counted(b""))


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
