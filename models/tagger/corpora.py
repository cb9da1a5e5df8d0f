"""The labelled and unlabelled text that the tagger learns from."""

import gzip
import json
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TYPES = ("PER", "ORG", "LOC")
PER, ORG, LOC = range(3)
UNSPACED = {"zh", "ja", "ko", "th"}

# The corpora whose labels are used, and how much each counts. News that people labelled counts most.
LABELLED = {
    "ancora/es": 1.0, "aqmar/ar": 0.5, "btc/en": 0.6, "crossner/en": 1.0, "factrueval/ru": 1.2,
    "germeval/de": 1.2, "gsd-ja/ja": 0.7, "gum-derived/en": 0.3, "hiner/hi": 1.0, "iahlt/he": 1.0,
    "idner-news/id": 0.7, "klue/ko": 1.2, "kpwr/pl": 1.0, "kyoto-wac/ja": 0.2, "nergrit/id": 0.4,
    "nerkor/hu": 0.8, "newsfane/ar": 2.0, "norne/no": 0.8, "norne/nn": 0.3, "ronec-names/ro": 0.4,
    "smartdata/de": 0.4, "stockmark/ja": 0.9, "thainer/th": 0.9, "turkish-wiki/tr": 0.7, "turku/fi": 0.7,
    "uner-bosque/pt": 1.0, "uner-ddt/da": 0.6, "uner-ewt/en": 0.7, "uner-gsd/zh": 0.6, "uner-gsdsimp/zh": 1.2,
    "uner-set-hr/hr": 1.3, "uner-set-sr/sr": 0.3, "uner-snk/sk": 0.4, "webbnyheter/sv": 0.3, "wikigold/en": 0.5,
    "wikiner/ru": 0.5, "winer/fr": 1.3, "wojood-sample/ar": 0.2, "docred/en": 0.6, "few-nerd/en": 0.4,
    "parstwiner/fa": 0.8, "perdt/fa": 0.8, "wnut17/en": 0.2,
}  # fmt: skip

# The text that teachers label, and each source's share of their time. Of `ner`, only the text is used.
ENGLISH_TEXT = {
    "text/current-events/en": 9.0, "text/wikinews/en": 3.0, "text/wikinews-more/en": 1.5,
    "text/congress/en": 2.5, "text/wikipedia-organisations/en": 1.5,
    "parallel/flores200/en": 1.0, "parallel/xquad/en": 0.7,
}  # fmt: skip
OTHER_TEXT = {
    "text/reading/he": 2.0, "ner/wikiann/he": 3.0,
    "text/treebanks/fa": 4.0, "text/reading/fa": 0.5, "text/wikipedia-public-life/fa": 2.0,
    "text/wikipedia-public-life/ko": 2.0, "text/treebanks/ko": 1.0, "ner/wikiann/ko": 2.0, "ner/multiconer/ko": 1.2,
    "text/wikipedia-public-life/zh": 1.5, "text/reading/zh": 1.5, "ner/wikiann/zh": 0.5,
    "text/wikipedia-public-life/hi": 1.5, "ner/il-ner/hi": 2.0, "ner/il-ner/ur": 0.5,
    "text/wikipedia-public-life/ar": 4.0, "text/reading/ar": 0.7, "ner/wikiann/ar": 1.0,
    "text/wikinews/ja": 2.0, "text/thaigov/th": 0.7, "text/wikinews-it/it": 3.0,
    "text/treebanks/nl": 1.0, "ner/wikiann/nl": 2.0, "text/treebanks/tr": 0.7, "ner/wikiann/tr": 0.8,
    "text/treebanks/vi": 0.5, "ner/wikiann/vi": 0.3, "ner/wikiann/el": 0.8,
    "text/wikipedia-public-life/ru": 2.5, "ner/wikiann/ru": 1.0,
    "text/wikipedia-public-life/de": 3.0, "ner/wikiann/de": 1.0, "text/wikipedia-public-life/es": 0.7,
    "text/wikipedia-public-life/fr": 0.7, "text/wikinews-more/fr": 0.7,
    "ner/wikiann/bg": 2.5, "ner/wikiann/pl": 2.5, "ner/wikiann/uk": 2.5,
    "parallel/flores200/ar": 0.7, "parallel/flores200/bg": 1.0, "parallel/flores200/cs": 1.2,
    "parallel/flores200/pl": 0.8, "parallel/flores200/ru": 0.6, "parallel/flores200/sl": 1.2,
    "parallel/flores200/uk": 1.0, "parallel/flores200/de": 0.5,
    "parallel/xquad/el": 0.5, "parallel/xquad/hi": 0.7, "parallel/xquad/zh": 0.5,
}  # fmt: skip
MOST_CHARACTERS = 2_500_000  # of a source in another language than English

Span = tuple[int, int, int]  # Start, end, and an index into TYPES.


@dataclass
class Sentence:
    text: str
    spans: list[Span]
    opens_document: bool = False


def read_text(path: Path) -> str:
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode()


def read_conll(data: Path, corpus: str, split: str) -> list[Sentence]:
    """A corpus's sentences, most of them with punctuation spaced as people type it."""
    paths = list((data / "ner").glob(f"{corpus}-{split}.conll*"))
    if not paths:
        return []
    spaced = corpus[-2:] not in UNSPACED
    chance = random.Random(corpus)
    sentences = []
    opens = False
    for block in read_text(paths[0]).split("\n\n"):
        text, quoted = "", False
        spans: list[Span] = []
        typed = chance.random() < 0.8
        glued = True
        for row in filter(None, block.split("\n")):
            if row.startswith("-DOCSTART-"):
                opens = True
                continue
            token, tag = row.rsplit("\t", 1)
            closes = token in (
                ",",
                ".",
                ":",
                ";",
                "!",
                "?",
                ")",
                "»",
                "”",
                "'s",
                "’s",
                "،",
                "؟",
            ) or (token == '"' and quoted)
            if spaced and not glued and not (typed and closes):
                text += " "
            quoted ^= token == '"'
            glued = typed and (token in ("(", "«", "„") or (token == '"' and quoted))
            start = len(text)
            text += token.replace("▁", " ")
            if tag[2:] in TYPES:
                if tag[0] == "I" and spans:
                    spans[-1] = (spans[-1][0], len(text), spans[-1][2])
                else:
                    spans.append((start, len(text), TYPES.index(tag[2:])))
        if text.strip():
            sentences.append(Sentence(text, spans, opens))
            opens = False
    return sentences


def parallel_lines(data: Path, corpus: str, language: str) -> Iterator[str]:
    for row in (data / "parallel" / corpus / "tuples.jsonl").read_bytes().splitlines():
        yield from json.loads(row)["texts"].get(language, "").split("\n")


def split_long(line: str, limit: int) -> Iterator[str]:
    """Cuts a paragraph at the ends of sentences, or else at spaces, into parts near `limit` characters."""
    part = ""
    for piece in re.split(r"(?<=[a-zа-я]{2}[.!?]) |(?<=[。।])", line):
        for chunk in re.findall(rf".{{1,{limit}}}(?: |$)|.{{1,{limit}}}", piece):
            if len(part) + len(chunk) > limit and part:
                yield part.strip()
                part = ""
            part += chunk + ("" if chunk[-1] in "。 " else " ")
    if part.strip():
        yield part.strip()


def open_articles(data: Path, source: str) -> list[list[str]]:
    """The sentences of each article of a source. Where none are marked, twenty sentences stand for one."""
    folder, corpus, language = source.split("/")
    dense = language in UNSPACED
    if folder == "text":
        articles = [part.split("\n") for part in read_text(data / f"{source}.txt.gz").split("\n\n")]
    else:
        if folder == "parallel":
            lines = list(parallel_lines(data, corpus, language))
        else:
            texts = (s.text for s in read_conll(data, f"{corpus}/{language}", "train"))
            # Much of WikiANN is captions and titles.
            lines = [text for text in texts if (len(text) > 16 if dense else text.count(" ") > 6)]
        articles = [lines[start : start + 20] for start in range(0, len(lines), 20)]
    size = sum(len(line) for article in articles for line in article)
    if language != "en" and size > MOST_CHARACTERS:
        articles = random.Random(1).sample(articles, len(articles) * MOST_CHARACTERS // size)
    if folder != "parallel":
        limit = 120 if dense else 300
        articles = [
            [part for line in lines for part in split_long(line, limit)] for lines in articles
        ]
    return [kept for lines in articles if (kept := [line for line in lines if line.strip()])]
