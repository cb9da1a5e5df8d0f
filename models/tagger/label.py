"""Has the teacher label open text, above all in the languages that have few labels or none.

usage: label.py DATA WORK CPU_MINUTES
"""

import json
import random
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import torch
from corpora import UNSPACED, Span, parallel_lines, read_conll, read_text, split_long
from teacher import PAD, Teacher, by_length, padded, tokenizer

# Each source, and its share of the time. Only the text of the corpora under `ner` is used.
SOURCES = {
    "text/wikinews/en": 5.0, "text/wikinews/ja": 1.0, "text/thaigov/th": 0.3,
    "parallel/flores200/ar": 1.0, "parallel/flores200/bg": 1.0, "parallel/flores200/cs": 1.0,
    "parallel/flores200/pl": 1.0, "parallel/flores200/ru": 0.7, "parallel/flores200/sl": 1.0,
    "parallel/flores200/uk": 1.0, "parallel/flores200/de": 0.5, "parallel/xquad/el": 0.7,
    "parallel/xquad/zh": 0.7, "parallel/xquad/ar": 0.5, "ner/multiconer/fa": 1.5, "ner/multiconer/zh": 0.3,
    "ner/il-ner/ur": 0.7, "ner/il-ner/hi": 0.7, "ner/wikiann/ar": 0.7, "ner/wikiann/bg": 2.0,
    "ner/wikiann/de": 0.7, "ner/wikiann/el": 1.5, "ner/wikiann/fa": 1.0, "ner/wikiann/he": 3.0,
    "ner/wikiann/it": 1.5, "ner/wikiann/ko": 1.5, "ner/wikiann/nl": 1.5, "ner/wikiann/pl": 1.5,
    "ner/wikiann/uk": 2.0, "ner/wikiann/vi": 0.5, "ner/wikiann/zh": 3.0,
}  # fmt: skip
SUBWORDS_A_ROUND = 4000
SURE = 0.7


def lines(data: Path, source: str) -> list[str]:
    """The sentences of a source, those likely to hold a name first."""
    folder, corpus, language = source.split("/")
    if folder == "ner":
        found = [sentence.text for sentence in read_conll(data, f"{corpus}/{language}", "train")]
    elif folder == "parallel":
        found = list(parallel_lines(data, corpus, language))
    else:
        found = read_text(data / f"{source}.txt.gz").split("\n")
    dense = language in UNSPACED
    found = list(
        dict.fromkeys(part for line in found for part in split_long(line, 120 if dense else 300))
    )

    def promise(text: str) -> float:
        is_sentence = corpus != "wikiann" or (len(text) > 16 if dense else text.count(" ") > 6) + (
            text[-1] in ".。"
        )
        has_capital = any(word[0].isupper() for word in text.split()[1:])
        return is_sentence + 0.7 * (has_capital and not dense) + random.random()

    return sorted(found, key=promise, reverse=True)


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


def label(
    model: Teacher, rows: list[tuple[str, list[int]]]
) -> Iterator[tuple[int, list[list[float]]]]:
    for batch in by_length([len(ids) for _, ids in rows], 1500):
        with torch.inference_mode():
            chances = model(padded([rows[n][1] for n in batch], PAD)).softmax(-1)
        yield from zip(batch, chances.tolist(), strict=False)


def main(data: Path, work: Path, seconds: float) -> None:
    model, split = Teacher().eval(), tokenizer()
    model.load_state_dict(torch.load(work / "teacher.pt"))
    waiting = {source: iter(lines(data, source)) for source in SOURCES}
    with (work / "taught.jsonl").open("w", encoding="utf-8") as out:
        while time.process_time() < seconds:
            taken = []
            for source, share in SOURCES.items():
                left = share * SUBWORDS_A_ROUND
                while left > 0 and (text := next(waiting[source], None)):
                    encoded = split.encode(text)
                    if len(encoded.ids) < 200:
                        taken.append((source, text, encoded))
                        left -= len(encoded.ids)
            if not taken:
                break
            for n, chances in label(model, [(text, encoded.ids) for _, text, encoded in taken]):
                source, text, encoded = taken[n]
                names, unsure = decode(text, encoded.offsets, chances)
                row = {"source": source, "text": text, "names": names, "unsure": unsure}
                print(json.dumps(row, ensure_ascii=False), file=out)
            print(
                f"{time.process_time():.0f} s: {sum(len(row[2].ids) for row in taken)} more subwords",
                flush=True,
            )
            out.flush()


if __name__ == "__main__":
    random.seed(1)
    torch.set_num_threads(1)
    main(Path(sys.argv[1]), Path(sys.argv[2]), 60 * float(sys.argv[3]))
