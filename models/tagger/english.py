"""Has spaCy's transformer label English. It runs in an environment of its own: see `train.sh`.

usage: english.py WORK CPU_MINUTES
"""

import sys
from pathlib import Path

import spacy
import torch
from corpora import ENGLISH_TEXT
from doubts import append_rows, rounds


def main(work: Path, minutes: float) -> None:
    unused = ["tagger", "parser", "attribute_ruler", "lemmatizer"]
    nlp = spacy.load("en_core_web_trf", exclude=unused)
    for layer in nlp.get_pipe("transformer").model.walk():
        for shim in layer.shims:
            for block in shim._model.curated_encoder.layers:
                # The residual stream stays in full precision, and the matrices do not.
                for part in (block.mha, block.ffn):
                    part.bfloat16()
                    part.forward = torch.autocast("cpu", torch.bfloat16)(part.forward)
    out = work / "spacy.jsonl"
    for rows in rounds(work, ENGLISH_TEXT, out, minutes):
        rows.sort(key=lambda row: len(row["text"]))
        with torch.inference_mode():
            documents = nlp.pipe((row["text"] for row in rows), batch_size=40)
            for row, document in zip(rows, documents, strict=True):
                row["spacy"] = [(e.start_char, e.end_char, e.label_) for e in document.ents]
        append_rows(out, rows)


if __name__ == "__main__":
    torch.set_num_threads(1)
    main(Path(sys.argv[1]), float(sys.argv[2]))
