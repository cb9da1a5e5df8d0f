#!/usr/bin/env python3
"""Draw the results that speed.py kept as peers.svg, shapes.svg and scale.svg."""

import argparse
import json
from pathlib import Path

import matplotlib
from common import Json
from matplotlib.figure import Figure
from report import by_size, programs, shape_ratios


def bars(values: dict[str, float], unit: str, number: str) -> Figure:
    figure = Figure(figsize=(8, 1 + 0.35 * len(values)), layout="constrained")
    axes = figure.subplots()
    axes.bar_label(axes.barh(list(values), list(values.values())), fmt=number, padding=3)
    axes.invert_yaxis()
    axes.margins(x=0.12)
    axes.set_xlabel(unit)
    return figure


def scale(runs: list[Json]) -> Figure:
    panels = {
        "Microseconds a document": {"": [run["seconds"] / run["lines"] * 1e6 for run in runs]},
        "Update latency, ms": {key: [run[key] * 1e3 for run in runs] for key in ("median", "p99")},
        "Bytes a live chain": {"": [run["peak"] / run["chains"] for run in runs]},
        "B³": {
            label: [run["b3"][key] for run in runs]
            for label, key in (("precision", "p"), ("recall", "r"))
        },
    }
    figure = Figure(figsize=(8, 5), layout="constrained")
    for index, (title, lines) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(2, 2, index, title=title, xscale="log", xlabel="documents")
        for label, values in lines.items():
            axes.plot([run["lines"] for run in runs], values, marker="o", label=label)
        axes.set_ylim(0, 1.1 * max(map(max, lines.values())))
        if len(lines) > 1:
            axes.legend()
    return figure


def figures(results: Json) -> dict[str, Figure]:
    drawn = {}
    if "peers" in results:
        documents, runs = results["peers"]["documents"], programs(results).items()
        rates = {name: documents / run["seconds"] for name, run in runs if run["finished"]}
        drawn["peers"] = bars(rates, "documents a second", "{:,.0f}")
    if "shapes" in results:
        costs = {
            ratio.label + ("" if ratio.finished else " (stopped)"): ratio.value
            for ratio in shape_ratios(results["shapes"])
        }
        drawn["shapes"] = bars(costs, "time a chain, against ordinary news", "{:.1f}")
    if "scale" in results:
        drawn["scale"] = scale(by_size(results))
    return drawn


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    # Text stays text and ids are fixed, so the files are small and change only with the figures.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "coreflow"})
    args.out.mkdir(parents=True, exist_ok=True)
    for name, figure in figures(json.loads(args.results.read_text())).items():
        figure.savefig(args.out / f"{name}.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
