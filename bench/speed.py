#!/usr/bin/env python3
"""Measure coreflow's speed and memory beside its peers, and print the figures as Markdown.

    cargo build --release --bins --examples
    bench/speed.py DATA_DIR target/release/coreflow --plots docs/img

Parts:
  feeds    only generates the feeds, which are kept in the work folder
  peers    slavicner: coreflow, Splink and the limit, on one thread and on all
  exact    slavicner: batch --exact, within the time limit
  update   slavicner: one more article with a new name, against Splink's update
  famous   the same for its longest articles on its best-known people
  workers  the raw Saudi feed on one worker and on two
  raw      slavicner as raw text, and the start
  english  raw English news on one core, against spaCy's recogniser feeding Splink; needs --spacy
  state    a generated feed with --state and without, and a restart
  repeats  the memory for one more chain of a name that has been seen
  churn    slavicner: chains moved for each chain added, at epochs of one line
  blocking the true pairs of names that blocking keeps, on the gold corpora and a generated feed
  shapes   each hard shape against ordinary news
  scale    time, latency, memory and accuracy against the size of the feed

Times are wall times of whole processes, so use a quiet machine. Each part's result is kept in the
work folder, and the report covers all that are there.
"""

import argparse
import gzip
import json
import os
import shlex
import shutil
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from subprocess import CalledProcessError

from common import (
    CORES,
    Command,
    Json,
    LiveRun,
    json_line,
    output_of,
    percentile,
    read_jsonl,
    time_process,
    write_jsonl,
)
from generate import SHAPES
from report import report

HERE = Path(__file__).parent
PEER_UPDATES = 200
FAMOUS_PEOPLE, FAMOUS_ARTICLES = 3, 60
REPEATED_ARTICLES, REPEATS = 3_000, 10


@dataclass
class Bench:
    data: Path
    binary: Path
    work: Path
    corpus: Path
    sizes: list[int]
    shrink: int
    repeats: int
    time_limit: float
    spacy: Path | None

    def run(self, workers: int = CORES) -> list[object]:
        return [self.binary, "run", "--workers", workers]

    def splink(self, threads: int, corpus: Path | None = None) -> list[object]:
        peer = self.data.parent / "tools/splink_peer.py"
        return [sys.executable, peer, corpus or self.corpus, "--threads", threads]

    def fastest(self, command: Command) -> Json:
        """The fastest of the repeats; a slow command is not repeated."""
        timings = [time_process(command, self.time_limit)]
        while len(timings) < self.repeats and sum(each.seconds for each in timings) < 10:
            timings.append(time_process(command, self.time_limit))
        best = min(timings, key=lambda timing: timing.seconds)
        return {
            "seconds": best.seconds,
            "peak": best.peak_bytes,
            "finished": best.finished,
        }

    def feed(self, shape: str, size: int) -> tuple[Path, Json]:
        """A generated corpus and its counts. Another process makes it, to keep this one small."""
        folder = self.work / f"{shape}-{size}"
        if not (folder / "feed.json").exists():
            options = ["--shape", shape, "--size", size]
            output_of([sys.executable, HERE / "generate.py", self.data, folder, *options])
        return folder, json.loads((folder / "feed.json").read_text())

    def shape_sizes(self) -> dict[str, int]:
        return {shape: size // self.shrink for shape, (_, size, _) in SHAPES.items()}


def latencies(seconds: list[float]) -> Json:
    return {"median": percentile(seconds, 50), "p99": percentile(seconds, 99)}


def feeds(bench: Bench) -> Json:
    wanted = [*bench.shape_sizes().items(), *(("news", size) for size in bench.sizes)]
    return {f"{shape}-{size}": bench.feed(shape, size)[1] for shape, size in wanted}


def peers(bench: Bench) -> Json:
    limit = bench.binary.parent / "examples/limit"
    result: Json = {
        "documents": sum(1 for _ in read_jsonl(bench.corpus)),
        "cores": CORES,
    }
    result["limit"] = bench.fastest([limit, bench.corpus])
    for threads in sorted({1, CORES}):
        result[f"coreflow {threads}"] = bench.fastest([*bench.run(threads), bench.corpus])
        result[f"Splink {threads}"] = bench.fastest(bench.splink(threads))
    return result


def exact(bench: Bench) -> Json:
    return bench.fastest([bench.binary, "batch", "--exact", bench.corpus])


def longest_names(document: Json) -> set[tuple[str, str]]:
    return {
        (
            each["type"],
            max((mention["text"] for mention in each["mentions"]), key=len).lower(),
        )
        for each in document["chains"]
        if each["type"] in ("PER", "ORG") and each["mentions"]
    }


def time_updates(bench: Bench, earlier: list[Json], later: list[Json]) -> Json:
    """Both add the later articles one at a time; those with a new name count."""
    seen = {name for document in earlier for name in longest_names(document)}
    feed = bench.work / "earlier.jsonl"
    write_jsonl(feed, earlier)
    run, seconds = LiveRun(bench.run(), feed, len(earlier)), []
    for document in later:
        names, taken = longest_names(document), run.send(json_line(document))
        if not names <= seen:
            seconds.append(taken)
        seen |= names
    run.close()
    write_jsonl(feed, earlier + later)
    peer = time_process([*bench.splink(CORES, feed), "--update", len(later)])
    splink = json.loads(peer.stderr.splitlines()[-1])["update_seconds_new_names"]
    return latencies(seconds) | {"articles": len(seconds), "splink": splink}


def update(bench: Bench) -> Json:
    documents = list(read_jsonl(bench.corpus))
    return time_updates(bench, documents[:-PEER_UPDATES], documents[-PEER_UPDATES:])


def famous(bench: Bench) -> Json:
    documents = list(read_jsonl(bench.corpus))
    names = Counter(name for each in documents for name in longest_names(each) if name[0] == "PER")
    known = {name for name, _ in names.most_common(FAMOUS_PEOPLE)}
    documents.sort(key=lambda each: len(each["text"]) * bool(known & longest_names(each)))
    return time_updates(bench, documents[:-FAMOUS_ARTICLES], documents[-FAMOUS_ARTICLES:])


def workers(bench: Bench) -> Json:
    feed = bench.data / "raw/saudi.jsonl.gz"
    return {str(count): bench.fastest([*bench.run(count), feed]) for count in (1, 2)}


def raw(bench: Bench) -> Json:
    feeds = {name: bench.work / f"{name}.jsonl" for name in ("text", "start")}
    texts = [
        {key: each[key] for key in ("id", "lang", "text")} for each in read_jsonl(bench.corpus)
    ]
    write_jsonl(feeds["text"], texts)
    write_jsonl(feeds["start"], texts[:1])
    return {name: bench.fastest([*bench.run(), feed]) for name, feed in feeds.items()}


def english(bench: Bench) -> Json:
    if not bench.spacy:
        raise RuntimeError("--spacy must name a Python that has en_core_web_sm")
    texts = [it["text"] for it in read_jsonl(bench.data / "raw/ntrex.jsonl") if it["lang"] == "en"]
    wikinews = gzip.decompress((bench.data / "text/wikinews/en.txt.gz").read_bytes())
    texts += wikinews.decode().split("\n\n")
    feed, tagged = bench.work / "english.jsonl", bench.work / "spacy.jsonl"
    write_jsonl(feed, ({"id": str(n), "lang": "en", "text": it} for n, it in enumerate(texts)))
    steps: list[list[object]] = [[bench.spacy, HERE / "spacy_tagger.py"], [feed], [tagged]]
    words = (shlex.join(map(str, step)) for step in [*steps, bench.splink(1, tagged)])
    one_core = ["taskset", "--cpu-list", min(os.sched_getaffinity(0))]
    return {
        "coreflow": bench.fastest([*one_core, *bench.run(1), feed]),
        "peer": bench.fastest([*one_core, "sh", "-c", "{} < {} > {} && {}".format(*words)]),
    }


def state(bench: Bench) -> Json:
    size, folder = min(max(bench.sizes), 300_000), bench.work / "state"
    feed = bench.feed("news", size)[0] / "docs.jsonl"
    shutil.rmtree(folder, ignore_errors=True)
    plain = time_process([*bench.run(), feed])
    stored = time_process([*bench.run(), feed, "--state", folder])
    article = bench.work / "article.jsonl"
    write_jsonl(article, [{"id": "new", "text": "Anton Brezhnik spoke."}])
    restarted = LiveRun([*bench.run(), "--state", folder], article, 1)
    restarted.close()
    shutil.rmtree(folder)
    seconds = {"plain": plain.seconds, "stored": stored.seconds, "restart": restarted.load_seconds}
    return seconds | {"lines": size}


def repeats(bench: Bench) -> Json:
    """The same articles again under other ids."""
    folder, counts = bench.feed("news", REPEATED_ARTICLES)
    feed, peaks = bench.work / "repeated.jsonl", []
    for times in (REPEATS, 3 * REPEATS):
        rounds = ((n, each) for n in range(times) for each in read_jsonl(folder / "docs.jsonl"))
        write_jsonl(feed, (each | {"id": f"{each['id']}-{n}"} for n, each in rounds))
        run = LiveRun(bench.run(), feed, times * REPEATED_ARTICLES)
        peaks.append(run.peak_bytes())
        run.close()
    return {"bytes": (peaks[1] - peaks[0]) / (2 * REPEATS * counts["chains"])}


def churn(bench: Bench) -> Json:
    entity_of: dict[tuple[str, str], str] = {}
    moved = 0
    for line in output_of([*bench.run(), "--epoch-docs", 1, bench.corpus]).splitlines():
        if (event := json.loads(line))["event"] == "assign":
            key = event["doc"], event["chain"]
            moved += entity_of.get(key, event["entity"]) != event["entity"]
            entity_of[key] = event["entity"]
    return {"moved": moved, "added": len(entity_of)}


def blocking(bench: Bench) -> Json:
    corpora = sorted(docs.parent for docs in bench.data.glob("gold/*/docs.jsonl"))
    return {
        folder.name: json.loads(output_of([bench.binary, "eval", "blocking", folder]))
        for folder in [*corpora, bench.feed("news", 30_000)[0]]
    }


def shapes(bench: Bench) -> Json:
    result = {}
    for shape, size in bench.shape_sizes().items():
        folder, counts = bench.feed(shape, size)
        timing = bench.fastest([*bench.run(), folder / "docs.jsonl"])
        result[shape] = counts | timing | {"label": SHAPES[shape][2].format(size)}
    return result


def at_size(bench: Bench, size: int) -> Json:
    """One run gives the time to load, then the latencies, then the table that is scored."""
    folder, counts = bench.feed("news", size)
    found = bench.work / "clusters.tsv"
    run = LiveRun([*bench.run(), "--clusters", found], folder / "docs.jsonl", size)
    articles = list(read_jsonl(folder / "updates.jsonl"))
    result = counts | latencies([run.send(json_line(article)) for article in articles])
    result |= {"seconds": run.load_seconds, "peak": run.peak_bytes()}
    for article in articles:
        run.send(json_line({"id": article["id"], "delete": True}))
    run.close()
    scores = output_of([bench.binary, "eval", "entities", folder / "gold.tsv", found, "--json"])
    return result | {"b3": json.loads(scores)["b3"]}


def scale(bench: Bench) -> Json:
    return {str(size): at_size(bench, size) for size in bench.sizes}


PARTS: dict[str, Callable[[Bench], Json]] = {
    part.__name__: part
    for part in (
        *(feeds, peers, exact, shapes, workers, raw, english, update, famous),
        *(churn, blocking, state, repeats, scale),
    )
}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("data", type=Path, help="the data folder; tools/splink_peer.py lies beside it")
    add("binary", type=Path, help="coreflow; examples/limit lies beside it")
    add(
        "--only",
        nargs="*",
        choices=PARTS,
        default=list(PARTS),
        help="none: only report",
    )
    add("--work", type=Path, default=Path("target/bench"), help="for feeds and results")
    add("--plots", type=Path, help="draw the plots into this folder")
    add("--spacy", type=Path, help="a Python with spaCy and en_core_web_sm")
    add("--corpus", default="slavicner", help="the gold corpus to time")
    add("--sizes", nargs="+", type=int, default=[3_000, 30_000, 300_000, 1_000_000])
    add("--shrink", type=int, default=1, help="divide the hard shapes' sizes by this")
    add("--repeats", type=int, default=5, help="the most runs of a quick command")
    add("--time-limit", type=float, default=60, help="seconds for one timed command")
    return parser.parse_args()


def main() -> None:
    args = arguments()
    data, binary = args.data.resolve(), args.binary.resolve()
    corpus = data / "gold" / args.corpus / "docs.jsonl"
    settings = args.sizes, args.shrink, args.repeats, args.time_limit, args.spacy
    bench = Bench(data, binary, args.work, corpus, *settings)
    bench.work.mkdir(parents=True, exist_ok=True)
    kept = bench.work / "results.json"
    results = json.loads(kept.read_text()) if kept.exists() else {}
    failed = []
    for part in args.only:
        print(f"measuring {part}", file=sys.stderr)
        try:
            measured = PARTS[part](bench)
        except (RuntimeError, CalledProcessError) as error:
            print(error, file=sys.stderr)
            failed.append(part)
            continue
        results[part] = results.get(part, {}) | measured if part == "scale" else measured
        kept.write_text(json.dumps(results, indent=1))
    print(report(results))
    if args.plots:
        output_of([sys.executable, HERE / "plots.py", kept, args.plots])
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
