#!/usr/bin/env python3
"""Poll many feeds on loopback, and measure how long a round takes and what waiting costs."""

import argparse
import json
import subprocess
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import urlopen

ITEMS = 20
LATENCY_SECONDS = 0.3
STALLED_EVERY = 50
IDLE_SECONDS = 30


class Feeds(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        number = int(self.path[1:])
        time.sleep(600 if number % STALLED_EVERY == 0 else LATENCY_SECONDS)
        text = f"President Marta Veldanova opened pier {number} on day"
        items = (f"<item><guid>{n}</guid><title>{text} {n}.</title></item>" for n in range(ITEMS))
        body = f"<rss version='2.0'><channel>{''.join(items)}</channel></rss>".encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


class Site(ThreadingHTTPServer):
    request_queue_size = 1024


def processor_seconds(pid: int) -> float:
    tasks = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--feeds", type=int, default=1000)
    args = parser.parse_args()
    site = Site(("127.0.0.1", 0), Feeds)
    threading.Thread(target=site.serve_forever, daemon=True).start()
    numbers = range(1, args.feeds + 1)
    expected = ITEMS * sum(number % STALLED_EVERY != 0 for number in numbers)
    with tempfile.TemporaryDirectory() as folder:
        feeds, followed = Path(folder, "feeds.txt"), Path(folder, "feed.jsonl")
        feeds.write_text("".join(f"http://127.0.0.1:{site.server_port}/{n}\n" for n in numbers))
        followed.touch()
        sources = ["--feeds", str(feeds), "--every", "10min", "--follow", str(followed)]
        command = [args.binary, "run", *sources, "--state", f"{folder}/state", "--serve", "0"]
        start = time.monotonic()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
            assert run.stderr
            url = run.stderr.readline().split()[-1].decode()
            while json.load(urlopen(f"{url}/status"))["documents"] < expected:
                time.sleep(0.2)
            print(f"{args.feeds} feeds, {expected} articles: {time.monotonic() - start:.1f} s")
            time.sleep(IDLE_SECONDS)
            before = processor_seconds(run.pid)
            time.sleep(IDLE_SECONDS)
            share = (processor_seconds(run.pid) - before) / IDLE_SECONDS
            print(f"idle: {share:.2%} of a core")
            run.kill()


if __name__ == "__main__":
    main()
