"""What the benchmark scripts share: feeds, timed processes and a live run on a pipe."""

import json
import os
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

Json = dict[str, Any]
Command = Sequence[object]
CORES = len(os.sched_getaffinity(0))


def read_jsonl(path: Path) -> Iterator[Json]:
    with path.open("rb") as lines:
        yield from map(json.loads, lines)


def json_line(value: Json) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def write_jsonl(path: Path, values: Iterable[Json]) -> None:
    with path.open("wb") as out:
        out.writelines(map(json_line, values))


def percentile(values: Iterable[float], percent: float) -> float:
    ordered = sorted(values)
    return ordered[round(percent / 100 * (len(ordered) - 1))]


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


@dataclass
class Timing:
    seconds: float
    peak_bytes: int
    stderr: str
    finished: bool


def time_process(command: Command, limit_seconds: float = 3600) -> Timing:
    """Time a whole process with its output discarded, stopping it at the limit.

    Linux counts the caller's memory as a floor of the peak, so callers should stay small.
    """
    with tempfile.TemporaryFile() as errors:
        start = perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=subprocess.DEVNULL, stderr=errors
        )
        timer = threading.Timer(limit_seconds, process.kill)
        timer.daemon = True
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = perf_counter() - start
        timer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        stderr = errors.read().decode()
    finished = seconds < limit_seconds
    if finished and process.returncode != 0:
        raise RuntimeError(f"{process.args!r} gave {process.returncode}: {stderr}")
    return Timing(seconds, usage.ru_maxrss * 1024, stderr, finished)


def output_of(command: Command) -> bytes:
    arguments = list(map(str, command))
    return subprocess.run(arguments, check=True, stdout=subprocess.PIPE).stdout


class LiveRun:
    """A `coreflow run` that has read a feed of `lines` lines and waits on a pipe for more."""

    def __init__(self, command: Command, feed: Path, lines: int) -> None:
        start = perf_counter()
        self.process = subprocess.Popen(
            [*map(str, command), feed, "/dev/stdin"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.lines = lines
        self._await_epoch()
        self.load_seconds = perf_counter() - start

    def send(self, line: bytes) -> float:
        """Seconds from writing a line to reading the end of its epoch."""
        assert self.process.stdin
        self.lines += 1
        start = perf_counter()
        self.process.stdin.write(line)
        self._await_epoch()
        return perf_counter() - start

    def peak_bytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024

    def close(self) -> None:
        self.process.communicate()
        if self.process.returncode != 0:
            raise RuntimeError(f"coreflow gave {self.process.returncode}")

    def _await_epoch(self) -> None:
        # Parsing every event would take a core from the run; the awaited one comes last.
        assert self.process.stdout
        tail = b""
        while chunk := self.process.stdout.read(1 << 16):
            tail = (tail + chunk[-256:])[-256:]
            last = tail[:-1].rpartition(b"\n")[2]
            closes = tail.endswith(b"\n") and last.startswith(b'{"event":"epoch"')
            if closes and json.loads(last)["lines"] == self.lines:
                return
        raise RuntimeError(f"coreflow ended before line {self.lines}")
