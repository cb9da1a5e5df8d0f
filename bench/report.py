"""The results of speed.py as Markdown: each ratio beside its bar, then the figures behind them."""

from collections.abc import Iterator
from typing import NamedTuple

from common import Json, markdown_table

MIB = 1 << 20


class Ratio(NamedTuple):
    label: str
    value: float
    bar: float
    aim: float
    # Whether a run that was stopped at the time limit makes the value a mere bound.
    finished: bool = True

    def row(self) -> list[str]:
        met = self.value >= self.bar if self.aim > self.bar else self.value <= self.bar
        verdict = ("yes" if met else "no") if self.finished else "stopped at the time limit"
        value = f"{self.value:,.{0 if self.value >= 100 else 2}f}"
        return [self.label, value, f"{self.bar:g}", f"{self.aim:g}", verdict]


def by_size(results: Json) -> list[Json]:
    return sorted(results.get("scale", {}).values(), key=lambda run: run["lines"])


def shape_ratios(shapes: Json) -> Iterator[Ratio]:
    ordinary = shapes["news"]["seconds"] / shapes["news"]["chains"]
    for shape, run in shapes.items():
        if shape != "news":
            ratio = run["seconds"] / run["chains"] / ordinary
            yield Ratio(run["label"], ratio, 5, 2, run["finished"])


def times(label: str, over: Json, under: Json, bar: float, aim: float) -> Ratio:
    finished = over["finished"] and under["finished"]
    return Ratio(label, over["seconds"] / under["seconds"], bar, aim, finished)


def ratios(results: Json) -> Iterator[Ratio]:
    if peers := results.get("peers"):
        for threads in sorted({1, peers["cores"]}):
            label = f"times faster than Splink, threads: {threads}"
            yield times(label, peers[f"Splink {threads}"], peers[f"coreflow {threads}"], 5, 15)
        yield times("times the limit, one worker", peers["coreflow 1"], peers["limit"], 8, 3)
    if update := results.get("update"):
        label = "one more article with a new name, times faster than Splink"
        yield Ratio(label, update["splink"] / update["median"], 20, 100)
        yield Ratio(
            "its 99th percentile against its median",
            update["p99"] / update["median"],
            10,
            4,
        )
    if workers := results.get("workers"):
        yield times("two workers against one, on raw news", workers["1"], workers["2"], 1.6, 1.9)
    if raw := results.get("raw"):
        yield times("time on raw text against text with chains", raw["text"], raw["chains"], 3, 1)
        yield Ratio(
            "milliseconds for a run on one raw article", raw["start"]["seconds"] * 1000, 100, 50
        )
    sizes = {run["lines"]: run for run in by_size(results)}
    if tenfold := [size for size in sizes if size * 10 in sizes]:
        size = tenfold[-1]
        small, large, label = (
            sizes[size],
            sizes[size * 10],
            f"{size * 10:,} against {size:,}",
        )
        yield Ratio(
            f"time a document, {label}",
            large["seconds"] / small["seconds"] / 10,
            1.5,
            1.1,
        )
        yield Ratio(f"update latency, {label}", large["median"] / small["median"], 1.5, 1.1)
    if shapes := results.get("shapes"):
        for ratio in shape_ratios(shapes):
            yield ratio._replace(label=f"time a chain against ordinary news: {ratio.label}")
    if sizes:
        run = sizes[max(sizes)]
        label = f"bytes a live chain, at {run['lines']:,} documents"
        yield Ratio(label, run["peak"] / run["chains"], 1024, 300)
    if churn := results.get("churn"):
        label = "chains moved for each chain added, at epochs of 1"
        yield Ratio(label, churn["moved"] / churn["added"], 0.3, 0.1)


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
    header = ["Measure", "Result", "Must reach", "Aim", "Met"]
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
