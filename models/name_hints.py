#!/usr/bin/env python3
"""Write the tagger's hints: how much each well-known word is like each kind of name.

    pip install numpy safetensors huggingface_hub
    models/name_hints.py DATA_DIR > models/name-hints.tsv

The labelled text is small, and has never heard of most firms and towns. The input embeddings of
pretrained encoders have: ridge regression from them to the labels of the words that are labelled
gives a score for all the rest. A labelled word gets the score that it would have had without its
own label (leave-one-out), or the tagger would learn to trust the hints too much.
"""

import csv
import importlib
import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

# Each with the mark that its vocabulary puts before a word.
ENCODERS = {
    "google-bert/bert-base-multilingual-cased": "",
    "FacebookAI/roberta-base": "Ġ",
    "FacebookAI/xlm-roberta-base": "▁",
}
CORPORA = [
    "aqmar",
    "factrueval",
    "gum-derived",
    "ronec-names",
    "uner-ewt",
    "wikigold",
    "wojood-sample",
]
TYPES = ["PER", "ORG", "LOC"]
RIDGE = 1.0
Matrix = NDArray[np.float32]


def may_be_name(word: str) -> bool:
    is_arabic = all("ء" <= letter <= "ي" for letter in word)
    return len(word) > 1 and word.isalpha() and (word[0].isupper() or is_arabic)


def labelled_words(data: Path) -> Iterator[tuple[str, str]]:
    """Words of longer names of bodies and places are left out: most are ordinary words."""
    for corpus in CORPORA:
        for path in sorted((data / "ner" / corpus).glob("*-train.conll")):
            rows = [line.split() or ["", "O"] for line in path.read_text().split("\n")]
            for (word, *_, tag), (*_, following) in pairwise(rows):
                if tag[2:] in ("", "PER") or tag[0] == "B" and following[0] != "I":
                    yield word, tag[2:]
    for path in sorted((data / "names/wikidata-trex").glob("*.tsv")):
        with path.open(newline="") as lines:
            for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
                if row["type"]:
                    yield from ((row[side], row["type"]) for side in ("name", "english"))


def embeddings(encoder: str, mark: str) -> tuple[list[str], Matrix]:
    # Imported by name, so that the scripts can be type-checked without them.
    download = importlib.import_module("huggingface_hub").hf_hub_download
    safe_open = importlib.import_module("safetensors").safe_open
    vocabulary = json.loads(Path(download(encoder, "tokenizer.json")).read_text())["model"]["vocab"]
    if isinstance(vocabulary, list):
        vocabulary = {piece: row for row, (piece, _) in enumerate(vocabulary)}
    rows = {
        piece.removeprefix(mark): row
        for piece, row in vocabulary.items()
        # RoBERTa spells other letters as bytes.
        if piece.startswith(mark) and (mark != "Ġ" or piece[1:].isascii())
    }
    words = list(filter(may_be_name, rows))
    with safe_open(download(encoder, "model.safetensors"), "np") as weights:
        name = next(key for key in weights.keys() if "word_embeddings" in key)  # noqa: SIM118
        vectors = weights.get_tensor(name)[[rows[word] for word in words]]
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return words, np.hstack([vectors, np.ones((len(words), 1), np.float32)])


def regress(vectors: Matrix, known: list[int], targets: Matrix) -> Matrix:
    seen = vectors[known]
    inverse = np.linalg.inv(seen.T @ seen + RIDGE * np.eye(seen.shape[1], dtype=np.float32))
    scores: Matrix = vectors @ (inverse @ (seen.T @ targets))
    leverage = ((seen @ inverse) * seen).sum(axis=1, keepdims=True)
    scores[known] = (scores[known] - leverage * targets) / (1 - leverage)
    return scores


def main() -> None:
    labels = defaultdict(list)
    for word, label in labelled_words(Path(sys.argv[1])):
        labels[word].append([label == kind for kind in TYPES])
    scores = defaultdict(list)
    for encoder, mark in ENCODERS.items():
        words, vectors = embeddings(encoder, mark)
        known = [row for row, word in enumerate(words) if word in labels]
        targets = np.array([np.mean(labels[words[row]], axis=0) for row in known], np.float32)
        for word, score in zip(words, regress(vectors, known, targets), strict=True):
            scores[word].append(score)
    print("word", *TYPES, sep="\t")
    for word in sorted(scores):
        tenths = np.rint(10 * np.mean(scores[word], axis=0)).clip(0, 9).astype(int)
        print(word, *tenths, sep="\t")


if __name__ == "__main__":
    main()
