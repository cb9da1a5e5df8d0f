"""Asks a tagger of Reuters news about the English sentences whose organisations spaCy and the network dispute.

usage: second_opinion.py WORK CPU_MINUTES
"""

import sys
import time
from pathlib import Path

import torch
from corpora import ORG, Span
from doubts import append_rows, read_rows
from encoder import by_length, padded
from tags import Bounds
from transformers import AutoModelForTokenClassification, AutoTokenizer
from votes import by_network, by_spacy

MODEL = "dslim/distilbert-NER"
LABELS = ["O", "B-PER", "I-PER", "B-ORG", "I-ORG", "B-LOC", "I-LOC"]
ROWS_A_ROUND = 1000


def decode(text: str, offsets: Bounds, labels: list[int]) -> list[Span]:
    """A word goes by its first subword."""
    names: list[Span] = []
    kind, last_end = -1, -1
    for (start, end), label in zip(offsets, labels, strict=False):
        previous, within_word = kind, start == last_end and text[start - 1 : start + 1].isalnum()
        kind, is_inside = (kind, 1) if within_word else divmod(label - 1, 2)
        if start < end and kind >= 0:
            if is_inside and previous >= 0 and names:
                start, _, kind = names.pop()
            names.append((start, end, kind))
        last_end = end
    return names


def main(work: Path, minutes: float) -> None:
    model = AutoModelForTokenClassification.from_pretrained(MODEL).bfloat16().eval()
    split = AutoTokenizer.from_pretrained(MODEL).backend_tokenizer
    split.enable_truncation(model.config.max_position_embeddings)
    columns = [model.config.label2id[label] for label in LABELS]
    out = work / "second.jsonl"
    done = {row["text"] for row in read_rows(out)}
    disputed = [
        row["text"]
        for row in read_rows(work / "spacy.jsonl")
        if any(kind == ORG for _, _, kind in set(by_spacy(row)) ^ set(by_network(row)))
        and row["text"] not in done
    ]
    while disputed and time.process_time() < 60 * minutes:
        texts, disputed, rows = disputed[:ROWS_A_ROUND], disputed[ROWS_A_ROUND:], []
        encoded = [split.encode(text) for text in texts]
        for batch in by_length([len(text.ids) for text in encoded], 1200):
            ids = padded([encoded[n].ids for n in batch], model.config.pad_token_id)
            chances = model(ids, ids != model.config.pad_token_id).logits.float().softmax(-1)
            # Its fourth type, for events, works and nationalities, is no name here.
            chances = chances[..., columns]
            chances[..., 0] = 1 - chances[..., 1:].sum(-1)
            for n, own in zip(batch, chances.argmax(-1).tolist(), strict=True):
                rows.append({"text": texts[n], "names": decode(texts[n], encoded[n].offsets, own)})
        append_rows(out, rows)
        print(f"{time.process_time():.0f} s: {len(disputed)} sentences left", flush=True)


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    main(Path(sys.argv[1]), float(sys.argv[2]))
