"""The results of speed.py as Markdown: the ratios, then the figures behind them."""

from collections.abc import Iterator
from typing import NamedTuple

from common import Json, markdown_table

MIB = 1 << 20


class Ratio(NamedTuple):
    label: str
    value: float
    # Whether a run that was stopped at the time limit makes the value a mere bound.
    finished: bool = True

    def row(self) -> list[str]:
        value = f"{self.value:,.{0 if self.value >= 100 else 2}f}"
        return [self.label, value + ("" if self.finished else " (stopped at the time limit)")]


def by_size(results: Json) -> list[Json]:
    return sorted(results.get("scale", {}).values(), key=lambda run: run["lines"])


def shape_ratios(shapes: Json) -> Iterator[Ratio]:
    ordinary = shapes["news"]["seconds"] / shapes["news"]["chains"]
    for shape, run in shapes.items():
        if shape != "news":
            ratio = run["seconds"] / run["chains"] / ordinary
            yield Ratio(run["label"], ratio, run["finished"])


def times(label: str, over: Json, under: Json) -> Ratio:
    return Ratio(label, over["seconds"] / under["seconds"], over["finished"] and under["finished"])


def peer_ratios(results: Json) -> Iterator[Ratio]:
    if peers := results.get("peers"):
        for threads in sorted({1, peers["cores"]}):
            label = f"times faster than Splink, threads: {threads}"
            yield times(label, peers[f"Splink {threads}"], peers[f"coreflow {threads}"])
        yield times("times the limit, one worker", peers["coreflow 1"], peers["limit"])
        if raw := results.get("raw"):
            label = "as raw text, times faster than Splink on marked names"
            yield times(label, peers[f"Splink {peers['cores']}"], raw["text"])
    if english := results.get("english"):
        label = "raw English, times faster than spaCy and Splink, one core"
        yield times(label, english["peer"], english["coreflow"])
    for part, label in [
        ("update", "one more article with a new name, times faster than Splink"),
        ("famous", "the same for long articles on the best-known people"),
    ]:
        if update := results.get(part):
            yield Ratio(label, update["splink"] / update["median"])


def ratios(results: Json) -> Iterator[Ratio]:
    yield from peer_ratios(results)
    if workers := results.get("workers"):
        yield times("two workers against one, on the raw Saudi feed", workers["1"], workers["2"])
    if raw := results.get("raw"):
        yield Ratio("milliseconds for a run on one raw article", raw["start"]["seconds"] * 1000)
    sizes = {run["lines"]: run for run in by_size(results)}
    if tenfold := [size for size in sizes if size * 10 in sizes]:
        size = tenfold[-1]
        small, large, label = sizes[size], sizes[size * 10], f"{size * 10:,} against {size:,}"
        yield Ratio(f"time a document, {label}", large["seconds"] / small["seconds"] / 10)
        yield Ratio(f"update latency, {label}", large["median"] / small["median"])
    if state := results.get("state"):
        at = f"at {state['lines']:,} documents"
        yield Ratio(
            f"throughput with --state against without, {at}", state["plain"] / state["stored"]
        )
        yield Ratio(f"a restart against reading the feed, {at}", state["restart"] / state["plain"])
    if sizes:
        run = sizes[max(sizes)]
        yield Ratio(
            f"bytes a live chain, at {run['lines']:,} documents", run["peak"] / run["chains"]
        )
    if repeats := results.get("repeats"):
        yield Ratio("bytes for one more chain of a name that has been seen", repeats["bytes"])
    if shapes := results.get("shapes"):
        for ratio in shape_ratios(shapes):
            yield ratio._replace(label=f"time a chain against ordinary news: {ratio.label}")
    if churn := results.get("churn"):
        yield Ratio(
            "chains moved for each chain added, at epochs of 1", churn["moved"] / churn["added"]
        )


def programs(results: Json) -> dict[str, Json]:
    peers = results["peers"]
    runs = {"the limit": peers["limit"]}
    for program in ("coreflow", "Splink"):
        for threads in sorted({1, peers["cores"]}):
            runs[f"{program}, threads: {threads}"] = peers[f"{program} {threads}"]
    return runs | ({"batch --exact": results["exact"]} if "exact" in results else {})


def program_table(results: Json) -> str:
    rows = [
        [
            name,
            f"{'' if run['finished'] else 'over '}{run['seconds']:.3f}",
            f"{results['peers']['documents'] / run['seconds']:,.0f}" if run["finished"] else "",
            f"{run['peak'] / MIB:,.0f}",
        ]
        for name, run in programs(results).items()
    ]
    return markdown_table(["Program", "Seconds", "Documents a second", "Peak MiB"], rows)


def update_table(update: Json) -> str:
    header = ["Articles with a new name", "Median ms", "p99 ms", "Splink's median ms"]
    figures = (f"{update[key] * 1000:.2f}" for key in ("median", "p99", "splink"))
    return markdown_table(header, [[str(update["articles"]), *figures]])


def size_table(runs: list[Json]) -> str:
    header = [
        "Documents",
        "Chains",
        "Entities",
        "Documents a second",
        "Median ms",
        "p99 ms",
    ]
    header += ["Peak MiB", "Bytes a chain", "B³ P", "B³ R", "B³ F1"]
    rows = [
        [
            *(f"{run[key]:,}" for key in ("lines", "chains", "entities")),
            f"{run['lines'] / run['seconds']:,.0f}",
            *(f"{run[key] * 1000:.2f}" for key in ("median", "p99")),
            f"{run['peak'] / MIB:,.0f}",
            f"{run['peak'] / run['chains']:,.0f}",
            *(f"{run['b3'][key]:.1f}" for key in ("p", "r", "f1")),
        ]
        for run in runs
    ]
    return markdown_table(header, rows)


def blocking_table(corpora: Json) -> str:
    header = ["Corpus", "True pairs that match", "In one block", "Compared", "Connected"]
    shares = ("in_one_block", "compared", "connected")
    rows = [
        [name, f"{pairs['accepted']:,}", *(f"{pairs[s] / pairs['accepted']:.1%}" for s in shares)]
        for name, pairs in corpora.items()
    ]
    return markdown_table(header, rows)


def report(results: Json) -> str:
    header = ["Measure", "Result"]
    tables = [markdown_table(header, (ratio.row() for ratio in ratios(results)))]
    if "peers" in results:
        tables.append(program_table(results))
    if "update" in results:
        tables.append(update_table(results["update"]))
    if "blocking" in results:
        tables.append(blocking_table(results["blocking"]))
    if runs := by_size(results):
        tables.append(size_table(runs))
    return "\n\n".join(tables)
