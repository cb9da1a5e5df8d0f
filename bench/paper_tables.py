#!/usr/bin/env python3
"""Print Tables 3 to 6 of the 2011 paper as Markdown, and draw its Figures 3 and 4.

CORPUS is a folder with docs.jsonl and gold.tsv, or an ACE corpus. As in the paper, the entities are
split, Tables 5 and 6 and Figure 4 cluster the test part, and Figure 3 the development part.
"""

import argparse
import csv
import json
import subprocess
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

Json = dict[str, Any]
Row = dict[str, str]

DATAFLOWS = Path(__file__).resolve().parent.parent / "dataflows"
MONOLINGUAL = ["model0", "model0-context"]
CROSS_LINGUAL = ["naive", "constraints", "model1", "model2", "model3"]
LEXICON_SIZES = [30, 100, 300, 1000, 3000, 10000, 30000]
TARGET_WEIGHTS = [0.0, 0.2, 0.4, 0.6, 0.8, 1.0]


def read_tsv(lines: Iterable[str]) -> list[Row]:
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def read_table(path: Path) -> list[Row]:
    with path.open(encoding="utf-8-sig", newline="") as lines:
        return read_tsv(lines)


def print_table(title: str, header: str, rows: Iterable[Sequence[object]]) -> None:
    columns = header.split(",")
    print(f"\n{title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


@dataclass
class Corpus:
    documents: list[Json]
    key: list[Row]

    def languages(self) -> list[str]:
        return sorted({document["lang"] for document in self.documents})

    def select(self, part: str | None = None, lang: str | None = None) -> "Corpus":
        documents = [doc for doc in self.documents if lang in (None, doc["lang"])]
        ids = {doc["id"] for doc in documents}
        key = [row for row in self.key if row["doc"] in ids and part in (None, row["part"])]
        kept = {(row["doc"], row["chain"]) for row in key}
        return Corpus(
            [
                doc | {"chains": [c for c in doc["chains"] if (doc["id"], c["id"]) in kept]}
                for doc in documents
            ],
            key,
        )

    def write(self, folder: Path) -> Path:
        folder.mkdir()
        lines = (json.dumps(document) + "\n" for document in self.documents)
        (folder / "docs.jsonl").write_text("".join(lines))
        rows = (f"{row['doc']}\t{row['chain']}\t{row['entity']}\n" for row in self.key)
        (folder / "gold.tsv").write_text("doc\tchain\tentity\n" + "".join(rows), encoding="utf-8")
        return folder


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch
        self.files = 0

    def fresh(self, suffix: str = "") -> Path:
        self.files += 1
        return self.scratch / f"{self.files}{suffix}"

    def coreflow(self, *arguments: object) -> str:
        command = [str(word) for word in (self.options.binary, *arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        # An ACE corpus may have broken files, which replay names and skips.
        if done.returncode not in ((0, 3) if arguments[0] == "replay" else (0,)):
            raise SystemExit(f"{' '.join(command)}\n{done.stderr}")
        return done.stdout

    def load(self) -> Corpus:
        folder: Path = self.options.corpus
        if not (folder / "docs.jsonl").exists():
            ace, folder = folder, self.fresh()
            folder.mkdir()
            outputs = ["--docs", folder / "docs.jsonl", "--gold", folder / "gold.tsv"]
            if self.options.id_table:
                outputs += ["--id-table", self.options.id_table]
            self.coreflow("replay", ace, "--dataflow", "naive", *outputs)
        split = self.fresh(".tsv")
        self.coreflow("tune", folder, "--dataflow", "naive", "-o", self.fresh(), "--split", split)
        # This leaves the chains alone, and fills in any language that the corpus does not state.
        lines = self.coreflow("annotate", "--names-only", folder / "docs.jsonl").split("\n")
        documents = [json.loads(line) for line in lines if line]
        if self.options.translations:
            add_translations(documents, self.options.translations)
        return Corpus(documents, read_table(split)).select()

    def settings(self, preset: str, corpus: Corpus) -> Json:
        settings = read_settings(self.options.dataflows / f"{preset}.toml")
        if self.options.drop_unknown_words:
            settings["unknown_words"] = "drop"
        if not self.options.tune:
            return settings
        folder, tuned = corpus.write(self.fresh()), self.fresh(".toml")
        self.coreflow("tune", folder, "--exact", "--dataflow", self.dataflow(settings), "-o", tuned)
        return read_settings(tuned)

    def dataflow(self, settings: Json) -> Path:
        path = self.fresh(".toml")
        path.write_text(f"paper = {inline_toml(settings)}\n", encoding="utf-8")
        return path

    def cluster(self, folder: Path, settings: Json, command: str = "batch --exact") -> Path:
        found = self.fresh(".tsv")
        options = ["--dataflow", self.dataflow(settings), "--clusters", found]
        self.coreflow(*command.split(), folder / "docs.jsonl", *options)
        return found

    def score(self, folder: Path, found: Path, weight: float = 1.0) -> Json:
        options = ["--json", "--target-weight", weight]
        scores: Json = json.loads(
            self.coreflow("eval", "entities", folder / "gold.tsv", found, *options)
        )
        return scores


def read_settings(path: Path) -> Json:
    """A dataflow's [paper] table, with paths that hold wherever it is written again."""
    settings: Json = tomllib.loads(path.read_text(encoding="utf-8"))["paper"]
    for name in settings.keys() & {"classifier", "topics", "prior"}:
        settings[name] = str((path.parent / settings[name]).resolve())
    lexicon = settings.setdefault("lexicon", {})
    lexicon["files"] = [str((path.parent / f).resolve()) for f in lexicon.get("files", [])]
    return settings


def inline_toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {inline_toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


def add_translations(documents: list[Json], path: Path) -> None:
    with path.open(encoding="utf-8-sig", newline="\n") as lines:
        given = {row["id"]: row["translation"] for row in map(json.loads, filter(str.strip, lines))}
    for document in documents:
        if document["id"] in given:
            document["translation"] = given[document["id"]]


def percentages(score: Json) -> list[str]:
    return [f"{score[part]:.1f}" for part in ("p", "r", "f1")]


def common_columns(scores: Json) -> list[object]:
    information = [f"{scores[name]:.3f}" for name in ("vi", "nvi")]
    counts = [scores["gold_entities"], scores["found_entities"]]
    return [f"{scores['ceaf_m']['f1']:.1f}", *information, *counts, *percentages(scores["b3"])]


def table_3(corpus: Corpus) -> None:
    def row(lang: str) -> list[object]:
        part = corpus.select(lang=lang)
        tokens = [token for doc in part.documents for token in doc["text"].split()]
        chains = [chain for doc in part.documents for chain in doc["chains"]]
        names = [m for c in chains for m in c["mentions"] if m.get("kind", "NAM") == "NAM"]
        sizes = Counter(row["entity"] for row in part.key)
        singletons = sum(size == 1 for size in sizes.values())
        words = [len(set(tokens)), len(tokens)]
        return [lang, len(part.documents), *words, len(chains), singletons, len(names)]

    header = "Language,Docs,Words,Tokens,Chains,Singletons,Mentions"
    print_table("Table 3: PER and ORG statistics", header, map(row, corpus.languages()))


def table_4(bench: Bench, pairs: Path) -> None:
    def row(label: str, settings: Json) -> list[object]:
        dataflow = bench.dataflow(settings)
        output = bench.coreflow("names", "match", pairs, "--dataflow", dataflow)
        rows = read_tsv(output.split("\n"))
        right = sum(row["match"] == row["same"] for row in rows)
        return [label, len(rows), f"{100 * right / len(rows):.1f}"]

    rows = [
        row("Jaro-Winkler, α = 0.3", {"names": "jaro-winkler", "alpha": 0.3}),
        row("classifier, from 0.5", {"min_probability": 0.5}),
        row("classifier of model2", read_settings(bench.options.dataflows / "model2.toml")),
    ]
    print_table("Table 4: cross-lingual name matching", "Matcher,Pairs,Accuracy", rows)


def table_5(bench: Bench, corpus: Corpus, part: str | None) -> None:
    rows = []
    settings = {preset: bench.settings(preset, corpus) for preset in MONOLINGUAL}
    for lang in corpus.languages():
        folder = corpus.select(part, lang).write(bench.fresh())
        for preset in MONOLINGUAL:
            scores = bench.score(folder, bench.cluster(folder, settings[preset]))
            rows.append([lang, preset, *common_columns(scores)])
    header = "Language,Model,CEAF,VI,NVI,#gold,#hyp,B³ P,R,F1"
    print_table("Table 5: monolingual coreference", header, rows)


def table_6_and_figure_4(bench: Bench, folder: Path, models: dict[str, Json]) -> None:
    rows = []
    figure = Figure()
    axes = figure.subplots()
    for preset, settings in models.items():
        found = bench.cluster(folder, settings)
        weighted = [bench.score(folder, found, weight) for weight in TARGET_WEIGHTS]
        axes.plot(TARGET_WEIGHTS, [s["b3_target"]["f1"] for s in weighted], "o-", label=preset)
        scores = weighted[-1]
        counts = [scores["target_gold_entities"], scores["target_found_entities"]]
        streamed = bench.score(folder, bench.cluster(folder, settings, "run"))
        rows.append(
            [preset, *common_columns(scores), *counts, *percentages(scores["b3_target"])]
            + [f"{streamed[metric]['f1']:.1f}" for metric in ("b3", "b3_target")]
        )
    header = "Model,CEAF,VI,NVI,#gold,#hyp,B³ P,R,F1,#gold,#hyp,B³target P,R,F1,Stream B³,B³target"
    print_table("Table 6: cross-lingual coreference", header, rows)
    axes.set(xlabel="weight of non-target entities", ylabel="B³target F1")
    axes.legend()
    figure.savefig(bench.options.figures / "figure-4.png")


def figure_3(bench: Bench, folder: Path, model2: Json) -> None:
    capped = (
        model2 | {"lexicon": model2["lexicon"] | {"max_entries": size}} for size in LEXICON_SIZES
    )
    scores = [bench.score(folder, bench.cluster(folder, settings)) for settings in capped]
    figure = Figure()
    axes = figure.subplots()
    for metric, label in [("b3", "B³"), ("b3_target", "B³target")]:
        axes.plot(LEXICON_SIZES, [score[metric]["f1"] for score in scores], "o-", label=label)
    axes.set(xlabel="lexicon entries a language", ylabel="F1", xscale="log")
    axes.legend()
    figure.savefig(bench.options.figures / "figure-3.png")
    rows = (
        [size, f"{score['b3']['f1']:.1f}", f"{score['b3_target']['f1']:.1f}"]
        for size, score in zip(LEXICON_SIZES, scores, strict=True)
    )
    print_table("Figure 3: Model 2 by lexicon size", "Entries,B³,B³target", rows)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("corpus", type=Path)
    add("binary", help="the coreflow binary")
    add("--pairs", type=Path, help="for Table 4: a TSV of two names and a column `same`, 1 or 0")
    add("--translations", type=Path, help="for Model 1: JSON Lines with `id` and `translation`")
    add("--id-table", type=Path, help="an ACE corpus's cross-lingual ids, as for replay")
    add("--dataflows", type=Path, default=DATAFLOWS, help="a folder with your own presets")
    add("--tune", action="store_true", help="first tune each model on the development part")
    add("--drop-unknown-words", action="store_true", help="in Models 2 and 3, as the paper does")
    add("--whole", action="store_true", help="cluster all entities, not the test part")
    add("--figures", type=Path, default=Path(), help="the folder for figure-3.png and figure-4.png")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    options.figures.mkdir(parents=True, exist_ok=True)
    part = None if options.whole else "test"
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        corpus = bench.load()
        table_3(corpus)
        if options.pairs:
            table_4(bench, options.pairs)
        else:
            print("\nTable 4 needs --pairs.")
        table_5(bench, corpus, part)

        models = {name: bench.settings(name, corpus) for name in CROSS_LINGUAL}
        models["constraints"] = models["model2"] | {"context": "none"}
        foreign = [document for document in corpus.documents if document["lang"] != "en"]
        if "translator" not in models["model1"] and not all("translation" in d for d in foreign):
            print("\nModel 1 needs --translations, or a translator in model1.toml.")
            del models["model1"]
        table_6_and_figure_4(bench, corpus.select(part).write(bench.fresh()), models)
        figure_3(bench, corpus.select("dev").write(bench.fresh()), models["model2"])


if __name__ == "__main__":
    main()
