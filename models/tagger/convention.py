"""Brings all labels to the one convention that docs/annotation.md states."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import regex
from corpora import LABELLED, LOC, ORG, PER, Sentence, read_conll
from lists import translations
from votes import Doubt, Verdict, english_labels, other_labels

UNION_OF_STATES = regex.compile(
    r"(?:EU|UE|EÚ|ЕС|ЄС|ΕΕ)(?:[-:'].*|s)?|(?i:eur[oó]p\w+ [uú]ni\w+|uni\w+ europ\w+|evrop\w+ uni\w+|[еє]вросоюз\w*"
    r"|[еє]вропейс\w+ с[оъ]юз\w*)|\w{0,3}لاتحاد ال[اأ]ور\w+|اتحادیه اروپا|欧盟|歐盟|欧州連合|유럽 ?연합|\w?האיחוד האירופי"
)
BEFORE_STREET_NAME = regex.compile(
    r"(?ir)\b(?:(?:в?улиц|проспект|бульвар|площ|ulic|náměstí|námestí)\w{0,3}|(?:в?ул|ul)\.|rue|avenue|calle"
    r"|avenida|rua|piazza|strada|\w?شارع|خیابان|\w?רחוב) $"
)
# These corpora make a state an organisation where it acts.
ACTING_STATES = ("ancora/es", "wojood-sample/ar")
# A word that is not part of a longer run of capitals, a compound's end or a handle.
LONE_WORD = regex.compile(r"(?<![\w@#./-]|\p{Lu}\w* )\w{2,}+(?! \p{Lu}\p{Ll}|\.\w)")


@cache
def lower_case_initials(data: Path) -> set[str]:
    """Those of bodies. Corpora mark them now and then, and mostly take them for ordinary words."""
    sentences = (s for corpus in LABELLED for s in read_conll(data, corpus, "train"))
    marked = Counter(s.text[a:b] for s in sentences for a, b, kind in s.spans if kind == ORG)
    return {name for name, n in marked.items() if n >= 4 and regex.fullmatch("[a-z]{3,4}", name)}


def one_word_bodies(data: Path, english: list[Verdict]) -> set[str]:
    """Words that the teachers often take for an organisation, and otherwise for no name at all.

    These are the platforms, outlets and brands that corpora call products, works or nothing.
    The name lists give their spellings in other scripts.
    """
    kinds = defaultdict[str, Counter[int]](Counter)
    words = Counter(word for _, s, _ in english for word in regex.findall(r"\w+", s.text))
    for _, sentence, unsure in english:
        for start, end, kind in sentence.spans:
            kinds[sentence.text[start:end]][kind] += (start, end, ()) not in unsure
    bodies = {
        name
        for name, seen in kinds.items()
        if seen[ORG] >= max(3, 0.85 * seen.total(), 0.25 * words[name])
        and words[name] > 5 * words[name.lower()]
        and len(name) > 2
    }
    return (
        bodies
        | lower_case_initials(data)
        | {
            own
            for _, own, name, kind in translations(data)
            if name in bodies
            and kind in ("ORG", "")
            and len(own) > 4
            and not name.isupper()
            and own[0] >= "\u0370"
        }
    )


def acting_places(corpus: str, sentences: Iterable[Sentence]) -> set[str]:
    kinds = defaultdict[str, Counter[int]](Counter)
    for sentence in sentences if corpus in ACTING_STATES else ():
        for start, end, kind in sentence.spans:
            kinds[sentence.text[start:end]][kind] += 1
    return {name for name, seen in kinds.items() if seen[LOC] * 4 >= seen[ORG]}


def reconcile(corpus: str, sentence: Sentence, places: set[str], bodies: set[str]) -> Sentence:
    text, spans = sentence.text, []
    for start, end, kind in sentence.spans:
        name = text[start:end]
        if corpus.endswith("tr") and (suffix := regex.search(r"['’]\p{Ll}+$", name)):
            end -= len(suffix[0])
        if kind != PER and UNION_OF_STATES.fullmatch(name):
            kind = ORG
        elif kind == ORG and name in places:
            # With an article, it is the town's club.
            kind = ORG if text[:start].lower().endswith(("el ", "al ")) else LOC
        elif kind == PER and BEFORE_STREET_NAME.match(text, 0, start):
            kind = LOC
        spans.append((start, end, kind))
    if not bodies.isdisjoint(regex.findall(r"\w+", text)):
        for word in LONE_WORD.finditer(text):
            is_free = all(end <= word.start() or word.end() <= start for start, end, _ in spans)
            if is_free and word[0] in bodies:
                spans.append((word.start(), word.end(), ORG))
    return Sentence(text, sorted(spans))


Sources = dict[str, list[tuple[Sentence, list[Doubt]]]]


def labelled(data: Path, work: Path, split: str) -> Sources:
    """The sentences of each source in the one convention, with the stretches that are in doubt."""
    english = list(english_labels(data, work))
    bodies = one_word_bodies(data, english)
    sources: Sources = defaultdict(list)
    for corpus in LABELLED:
        sentences = read_conll(data, corpus, split)
        places = acting_places(corpus, sentences)
        sources[corpus] = [(reconcile(corpus, s, places, bodies), []) for s in sentences]
    for row, sentence, unsure in [*english, *other_labels(work)] if split == "train" else []:
        source = row["source"] if row["source"].endswith("en") else f"taught/{row['source'][-2:]}"
        settled = reconcile(source, sentence, set(), bodies)
        # The convention settles what the teachers dispute.
        sure = [
            (a, b)
            for a, b, kind in settled.spans
            if (a, b, kind) not in sentence.spans or (kind == ORG and sentence.text[a:b] in bodies)
        ]
        left = [
            doubt for doubt in unsure if not any(a <= doubt[0] < doubt[1] <= b for a, b in sure)
        ]
        sources[source].append((settled, left))
    return sources
