#!/usr/bin/env python3
"""Measure COCKTAIL and SWIZZLE: OntoGUM, GAP, Tables 4 and 5, cross-document B³ and speed."""

import argparse
import csv
import json
import resource
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from common import Json, markdown_table, read_jsonl, write_jsonl

SEEDS = Path(__file__).parent.parent / "models" / "heuristics-seeds.toml"
LANGUAGES = {"en": "English", "ro": "Romanian"}


class Bench:
    def __init__(self, binary: Path, data: Path, scratch: Path) -> None:
        self.binary, self.data, self.scratch = binary, data, scratch

    def run(self, *args: object) -> Path:
        """Run the binary and return a file with what it printed."""
        with tempfile.NamedTemporaryFile(dir=self.scratch, delete=False) as out:
            command = [str(part) for part in (self.binary, *args)]
            subprocess.run(command, stdout=out, stderr=subprocess.DEVNULL, check=True)
        return Path(out.name)

    def scores(self, *args: object) -> Json:
        scores: Json = json.loads(self.run("eval", *args, "--json").read_text())
        return scores

    def feed(self, name: str, documents: list[Json]) -> Path:
        write_jsonl(self.scratch / name, documents)
        return self.scratch / name

    def dataflow(self, settings: str) -> Path:
        path = self.scratch / "dataflow.toml"
        path.write_text(f"[annotate]\n{settings}\n")
        return path

    def cpu_seconds(self, *args: object) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.run(*args, "--workers", 1)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def ontogum(bench: Bench) -> str:
    rows = []
    for split in ("en-dev", "en-test", "en-nc-test"):
        key = bench.data / "coref" / "ontogum" / f"{split}.conllu"
        for label, options in (("seeds", ["--heuristics", str(SEEDS)]), ("bootstrapped", [])):
            found = bench.run("annotate", key, "--corpus", "corefud", "--lang", "en", *options)
            scores = bench.scores("chains", key, found, "--exact")
            metrics = [f"{scores[name]['f1']:.1f}" for name in ("muc", "b3", "ceaf_e", "conll")]
            rows.append([split, label, *metrics])
    return markdown_table(["OntoGUM", "Heuristics", "MUC", "B³", "CEAF-e", "CoNLL F1"], rows)


def overlap(one: Json, other: Json) -> bool:
    return bool(one["start"] < other["end"] and other["start"] < one["end"])


def chain_at(document: Json, span: Json) -> list[Json]:
    """The mentions of the chain that has the narrowest mention over a span."""
    over = [
        (mention["end"] - mention["start"], place)
        for place, chain in enumerate(document["chains"])
        for mention in chain["mentions"]
        if overlap(mention, span)
    ]
    return document["chains"][min(over)[1]]["mentions"] if over else []


def percent(part: float, whole: float) -> str:
    return f"{100 * part / max(whole, 1):.1f}"


def gap(bench: Bench) -> str:
    rows = []
    for split in ("gap-development", "gap-test"):
        with (bench.data / "coref" / "gap" / f"{split}.tsv").open() as table:
            cases = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
        texts = [{"id": case["ID"], "lang": "en", "text": case["Text"]} for case in cases]
        found = read_jsonl(bench.run("annotate", bench.feed("gap.jsonl", texts)))
        counts: Counter[tuple[bool, bool]] = Counter()
        for case, document in zip(cases, found, strict=True):
            pronoun, *names = (
                {"start": (start := int(case[f"{part}-offset"])), "end": start + len(case[part])}
                for part in ("Pronoun", "A", "B")
            )
            chain = chain_at(document, pronoun)
            for part, name in zip("AB", names, strict=True):
                is_linked = any(overlap(mention, name) for mention in chain)
                counts[case[f"{part}-coref"] == "TRUE", is_linked] += 1
        right = counts[True, True]
        made, due = right + counts[False, True], right + counts[True, False]
        rows.append(
            [split, percent(right, made), percent(right, due), percent(2 * right, made + due)]
        )
    return markdown_table(["GAP", "Precision", "Recall", "F1"], rows)


def count_links(judged: list[Json], judges: list[Json]) -> Counter[tuple[str, bool]]:
    """Judge each pronoun and nominal of a person or organisation.

    It is right if the other side puts it with one of its chain's names, or with any of its chain's
    other mentions if there is no name.
    """
    counts: Counter[tuple[str, bool]] = Counter()
    for document, judge in zip(judged, judges, strict=True):
        for chain in (chain for chain in document["chains"] if chain["type"] in ("PER", "ORG")):
            names = [
                mention for mention in chain["mentions"] if mention.get("kind", "NAM") == "NAM"
            ]
            anaphors = [mention for mention in chain["mentions"] if mention not in names]
            for anaphor in anaphors if names else anaphors[1:]:
                mates = names or [other for other in anaphors if other != anaphor]
                theirs = chain_at(judge, anaphor)
                counts[anaphor["kind"], any(overlap(a, b) for a in mates for b in theirs)] += 1
    return counts


def shares(counts: Counter[tuple[str, bool]]) -> list[str]:
    cells = []
    for kinds in (["NOM"], ["PRO"], ["NOM", "PRO"]):
        right, wrong = (sum(counts[kind, verdict] for kind in kinds) for verdict in (True, False))
        cells.append(f"{percent(right, right + wrong)} ({right}/{right + wrong})")
    return cells


def tables_4_and_5(bench: Bench, key_file: Path | None = None) -> str:
    keys = list(read_jsonl(key_file or bench.data / "coref" / "ntrex-en-ro" / "docs.jsonl"))
    raw = bench.feed("pairs.jsonl", [{**key, "chains": None} for key in keys])
    precision, recall = [], []
    for system, options in (("COCKTAIL", []), ("SWIZZLE", ["--parallel"])):
        output = list(read_jsonl(bench.run("annotate", raw, *options)))
        for code, language in LANGUAGES.items():
            key, found = ([one for one in side if one["lang"] == code] for side in (keys, output))
            files = bench.feed("key.jsonl", key), bench.feed("found.jsonl", found)
            muc = bench.scores("chains", *files, "--types", "PER,ORG", "--no-singletons")["muc"]
            label = f"{system} on {language}"
            precision.append([label, *shares(count_links(found, key)), f"{muc['p']:.1f}"])
            recall.append([label, *shares(count_links(key, found)), f"{muc['r']:.1f}"])
    columns = ["Nominal", "Pronominal", "Both", "MUC, with names"]
    tables = [("Table 4: precision", precision), ("Table 5: recall", recall)]
    return "\n\n".join(markdown_table([title, *columns], rows) for title, rows in tables)


def across_documents(bench: Bench) -> str:
    rows = []
    for name in ("ntrex-ar-en", "bible-ar-en", "hipe"):
        corpus, row = bench.data / "gold" / name, [name]
        for settings in ("anaphora = false", "anaphora = true\nextend = true"):
            table, dataflow = bench.scratch / "clusters.tsv", bench.dataflow(settings)
            bench.run("batch", corpus / "docs.jsonl", "--dataflow", dataflow, "--clusters", table)
            row.append(f"{bench.scores('entities', corpus / 'gold.tsv', table)['b3']['f1']:.1f}")
        rows.append(row)
    return markdown_table(["Cross-document B³ F1", "Chains as supplied", "With anaphora"], rows)


def speed(bench: Bench) -> str:
    articles = list(read_jsonl(bench.data / "raw" / "ntrex.jsonl"))
    rows = []
    for code, language in LANGUAGES.items():
        texts = [article["text"] for article in articles if article["lang"] == code] * 10
        documents = [{"id": str(n), "lang": code, "text": text} for n, text in enumerate(texts)]
        feed, words = bench.feed("raw.jsonl", documents), sum(len(text.split()) for text in texts)
        half = texts[: len(texts) // 2]
        long = [{"id": str(n), "lang": code, "text": "\n".join(half)} for n in range(2)]
        seconds = [
            bench.cpu_seconds("annotate", feed, "--names-only"),
            bench.cpu_seconds("annotate", feed),
            bench.cpu_seconds("annotate", bench.feed("long.jsonl", long)),
            bench.cpu_seconds("run", feed, "--dataflow", bench.dataflow("anaphora = false")),
            bench.cpu_seconds("run", feed, "--dataflow", bench.dataflow("anaphora = true")),
        ]
        rows.append([language, *(f"{round(words / time, -3):,.0f}" for time in seconds)])
    columns = ["Names only", "`annotate`", "As two documents", "`run`", "`run` with anaphora"]
    return markdown_table(["Words a CPU second", *columns], rows)


PARTS: dict[str, Callable[[Bench], str]] = {
    "ontogum": ontogum,
    "gap": gap,
    "tables": tables_4_and_5,
    "entities": across_documents,
    "speed": speed,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("binary", type=Path, help="the coreflow binary")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--pairs", type=Path, help="print Tables 4 and 5 for this key alone")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.binary.resolve(), args.data, Path(scratch))
        if args.pairs:
            print(tables_4_and_5(bench, args.pairs))
            return
        for part in args.only:
            print(PARTS[part](bench), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
