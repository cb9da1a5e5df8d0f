"""The student's subwords with their pretrained vectors, and what the name lists say of each word.

usage: vocabulary.py DATA WORK
"""

import json
import pickle
import sys
from collections import Counter
from pathlib import Path

import regex
import torch
from convention import lower_case_initials
from corpora import LABELLED, parallel_lines, read_conll
from encoder import ENCODER
from huggingface_hub import hf_hub_download
from lists import aliases, listed_names
from safetensors import safe_open
from torch import Tensor
from units import WORD_CHARACTERS, normalise

# The second encoder has the same subwords, and puts translations closer together.
ENCODERS = {ENCODER: 384, "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": 128}
COST_UNIT = 128  # A subword's cost is its negative log probability times this.
WORDS = regex.compile(rf"[{WORD_CHARACTERS}]+")
UNCASED_WORD = regex.compile(r"[\u0590-\u097f]{3,}")


def subwords() -> dict[str, tuple[int, int]]:
    """Each subword that can occur within a unit, with its row in the encoders and its cost."""
    listed = json.loads(Path(hf_hub_download(ENCODER, "tokenizer.json")).read_bytes())["model"][
        "vocab"
    ]
    kept: dict[str, tuple[int, int]] = {}
    for row, (piece, score) in enumerate(listed):
        bare = piece.removeprefix("▁")
        if len(bare) <= 1 or WORDS.fullmatch(bare):
            kept.setdefault(
                normalise(piece).replace("\u0e4d\u0e32", "\u0e33"), (row, round(-score * COST_UNIT))
            )
    kept.pop("", None)
    return kept


def principal_components(name: str, width: int, rows: Tensor) -> Tensor:
    with safe_open(hf_hub_download(name, "model.safetensors"), "pt") as file:
        keys = file.keys()
        vectors = file.get_tensor(next(key for key in keys if "word_embeddings" in key))[rows]
    vectors = torch.nn.functional.normalize(vectors - vectors.mean(0))
    variances, axes = torch.linalg.eigh(vectors[::4].T @ vectors[::4])
    # Half-way to whitening: the first components, which mostly tell the language, would drown the rest.
    reduced: Tensor = vectors @ (axes[:, -width:] / variances[-width:] ** 0.25)
    return (reduced / reduced.std()).bfloat16()


def word_facts(data: Path) -> dict[str, int]:
    """Twelve bits for each word in lower case: see `Facts` in the annotator."""
    given, surname, organisation, place, plain, whole, other = counts = [
        Counter[str]() for _ in range(7)
    ]
    for (_, kind), names in listed_names(data).items():
        for name in names:
            words = WORDS.findall(normalise(name).lower())
            if kind == "PER":
                given.update(words[:-1])
                surname.update(words[-1:])
            elif kind == "ORG":
                (organisation if len(words) > 1 else whole).update(words)
            elif kind == "LOC":
                place.update(words * (4 if len(words) == 1 else 1))
            else:
                other.update(words if len(words) == 1 else [])
    # Scripts without capitals need to be told what may be a name at all.
    for _, _, name in aliases(data, "rigour/name-parts"):
        if UNCASED_WORD.fullmatch(name):
            other[normalise(name)] += 1
    texts = [s.text for corpus in LABELLED for s in read_conll(data, corpus, "train")]
    for corpus in sorted((data / "ner/wikiann").glob("*-train.conll.gz")):
        texts += [s.text for s in read_conll(data, f"wikiann/{corpus.name[:2]}", "train")]
    texts += [
        line
        for code in ("bg", "cs", "pl", "ru", "sl", "uk")
        for line in parallel_lines(data, "flores200", code)
    ]
    for word, count in Counter(word for text in texts for word in WORDS.findall(text)).items():
        if word.islower():
            plain[normalise(word)] += count
    for path in sorted(data.glob("lexicons/omw-wiktionary/*-en.tsv")):
        for row in path.read_text(encoding="utf-8").split("\n")[1:-1]:
            word, english = row.split("\t")[:2]
            if english.islower() and word == word.lower() and WORDS.fullmatch(word):
                plain[normalise(word)] += 3
    for word in lower_case_initials(data):
        plain[word], whole[word] = 0, 1

    def level(count: int) -> int:
        return (count >= 1) + (count >= 4) + (count >= 24)

    facts = {}
    for word in set().union(*counts):
        value = sum(level(counter[word]) << 2 * n for n, counter in enumerate(counts[:4]))
        value |= level(plain[word] - 1) << 8 | (word in whole) << 10 | (word in other) << 11
        if value and 1 < len(word) <= 24:
            facts[word] = value
    return facts


def main(data: Path, work: Path) -> None:
    pieces = subwords()
    rows = torch.tensor([row for row, _ in pieces.values()])
    vectors = torch.cat(
        [principal_components(name, width, rows) for name, width in ENCODERS.items()], 1
    )
    torch.save(vectors, work / "vectors.pt")
    costs, facts = {piece: cost for piece, (_, cost) in pieces.items()}, word_facts(data)
    (work / "vocabulary.pickle").write_bytes(pickle.dumps((costs, facts)))
    print(len(costs), "subwords and", len(facts), "words")


if __name__ == "__main__":
    torch.set_num_threads(1)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
