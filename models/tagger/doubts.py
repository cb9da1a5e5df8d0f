"""Has the present tagger read all open text, and queues for the teachers what it is least sure of.

usage: doubts.py DATA WORK COREFLOW_BINARY
"""

import heapq
import json
import random
import subprocess
import sys
import time
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

import regex
from corpora import ENGLISH_TEXT, OTHER_TEXT, TYPES, open_articles

Row = dict[
    str, Any
]  # A sentence's `source` and `text`, and the names that each tagger finds in it.

SURE = 0.85
CAPITALISED = regex.compile(r"(?<=[\p{Ll},] )\p{Lu}\w+(?: \p{Lu}\w+)*")
CHARACTERS_A_ROUND = 6000


def tag(binary: str, work: Path, source: str, articles: list[list[str]]) -> Iterator[Row]:
    dataflow = work / "lenient.toml"
    dataflow.write_text("[annotate]\nmin_score = 0.3\n")
    documents = (
        {"id": str(n), "lang": source[-2:], "text": "\n".join(article), "verbatim": True}
        for n, article in enumerate(articles)
    )
    command = [binary, "annotate", "--names-only", "--workers", "1", "--dataflow", str(dataflow)]
    feed = "\n".join(map(json.dumps, documents)).encode()
    tagged = subprocess.run(command, input=feed, capture_output=True, check=True).stdout
    for article, line in zip(articles, tagged.splitlines(), strict=True):
        rows: list[Row] = [{"source": source, "text": text, "network": []} for text in article]
        starts = [0, *accumulate(len(text) + 1 for text in article)]
        for chain in json.loads(line)["chains"]:
            for mention in chain["mentions"]:
                n = bisect_right(starts, mention["start"]) - 1
                start, end = mention["start"] - starts[n], mention["end"] - starts[n]
                if end <= len(article[n]):
                    rows[n]["network"].append(
                        (start, end, TYPES.index(chain["type"]), chain["score"])
                    )
        yield from rows


def lessons(row: Row) -> dict[str, float]:
    """The strings that a teacher could say something new about, and how likely that is."""
    text, found = row["text"], {}
    if not row["source"].endswith("de"):
        for run in CAPITALISED.finditer(text):
            if all(end <= run.start() or run.end() <= start for start, end, *_ in row["network"]):
                found[run[0]] = 0.6
    for start, end, kind, score in row["network"]:
        found[text[start:end]] = (0.15, 0.5, 0.1)[kind] + 0.7 * (score < SURE)
    return found


def by_promise(rows: list[Row]) -> Iterator[Row]:
    """Most lessons for the length first. A string counts for less each time that it is chosen."""
    offered, taught = [lessons(row) for row in rows], Counter[str]()

    def promise(n: int) -> float:
        gain = sum(worth / (1 + taught[name]) for name, worth in offered[n].items())
        # A mere list of names has many lessons, and nothing to learn them from.
        length, named = len(rows[n]["text"]), sum(map(len, offered[n]))
        return float(min(0.05 + gain, 2.5) ** 0.5 * min(1, 1.3 - named / length) / (200 + length))

    heap = [(-promise(n), n) for n in range(len(rows))]
    heapq.heapify(heap)
    while heap:
        _, n = heapq.heappop(heap)
        if heap and 0 < promise(n) < -0.95 * heap[0][0]:
            heapq.heappush(heap, (-promise(n), n))
        else:
            taught.update(offered[n].keys())
            yield rows[n]


def queue_of(work: Path, source: str) -> Path:
    return work / "queues" / f"{source.replace('/', '.')}.jsonl"


def read_rows(path: Path) -> Iterator[Row]:
    return map(json.loads, path.read_bytes().splitlines() if path.exists() else [])


def append_rows(path: Path, rows: list[Row]) -> None:
    with path.open("a", encoding="utf-8") as out:
        out.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def rounds(work: Path, shares: dict[str, float], out: Path, minutes: float) -> Iterator[list[Row]]:
    """The heads of the queues, each by its share, until time is up. What `out` has is not repeated."""
    done = {row["text"] for row in read_rows(out)}
    queues = {source: read_rows(queue_of(work, source)) for source in shares}
    while time.process_time() < 60 * minutes:
        taken = []
        for source, share in shares.items():
            left = share * CHARACTERS_A_ROUND
            while left > 0 and (row := next(queues[source], None)):
                if row["text"] not in done:
                    taken.append(row)
                    left -= len(row["text"])
        if not taken:
            return
        yield taken
        print(f"{time.process_time():.0f} s: {len(taken)} more sentences", flush=True)


def main(data: Path, work: Path, binary: str) -> None:
    (work / "queues").mkdir(exist_ok=True)
    for source in ENGLISH_TEXT | OTHER_TEXT:
        if not queue_of(work, source).exists():
            tagged = tag(binary, work, source, open_articles(data, source))
            rows = list({row["text"]: row for row in tagged}.values())
            random.shuffle(rows)
            append_rows(queue_of(work, source), list(by_promise(rows)))


if __name__ == "__main__":
    random.seed(1)
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
