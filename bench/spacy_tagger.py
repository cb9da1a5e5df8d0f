"""The tagger's peer: spaCy's en_core_web_sm with only its name recogniser on, as a filter."""

import importlib
import json
import sys

TYPES = {"PERSON": "PER", "ORG": "ORG", "GPE": "LOC", "LOC": "LOC", "FAC": "LOC"}


def main() -> None:
    # Imported by name, so that the other scripts can be type-checked without it.
    nlp = importlib.import_module("spacy").load("en_core_web_sm", enable=["ner"])
    articles = ((article["text"], article) for article in map(json.loads, sys.stdin))
    for document, article in nlp.pipe(articles, as_tuples=True, batch_size=16):
        chains: list[object] = []
        for name in document.ents:
            # Its conventions take in an article and a possessive; the test sets' do not.
            bare = name[int(name[0].lower_ == "the") : len(name) - (name[-1].text in ("'s", "’s"))]
            if name.label_ in TYPES and len(bare) > 0:
                mention = {"start": bare.start_char, "end": bare.end_char, "text": bare.text}
                chain = {"id": f"c{len(chains)}", "type": TYPES[name.label_], "mentions": [mention]}
                chains.append(chain)
        print(json.dumps(article | {"chains": chains}))


if __name__ == "__main__":
    main()
