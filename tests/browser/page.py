#!/usr/bin/env python3
"""Use the web page in Chromium as a reporter would. Needs chromedriver and selenium.

The scenes of a run share its feed, and each goes on from where the last one stopped.
"""

import argparse
import os
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import asking
import correcting
import mishaps
import navigating
import reading
from reporter import TOKEN, Reporter, open_browser

SCENES = (*reading.SCENES, *correcting.SCENES, *mishaps.SCENES, *navigating.SCENES, *asking.SCENES)


@contextmanager
def serving(binary: Path, *options: str) -> Iterator[str]:
    with subprocess.Popen(
        [binary.resolve(), "run", "--serve", "127.0.0.1:0", *options],
        env={**os.environ, "COREFLOW_TOKEN": TOKEN},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as run:
        try:
            assert run.stderr
            yield run.stderr.readline().split()[-1]
        finally:
            run.terminate()
            run.communicate()


class NoFeed(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_error(404)

    def log_message(self, *_: object) -> None:
        pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--shots", type=Path, help="a folder for screenshots")
    args = parser.parse_args()
    site = HTTPServer(("127.0.0.1", 0), NoFeed)
    threading.Thread(target=site.serve_forever, daemon=True).start()
    feed = f"http://127.0.0.1:{site.server_port}/feed"
    with tempfile.TemporaryDirectory() as state, open_browser() as browser:
        for options, scenes in (
            (["--state", state], SCENES),
            ([feed], (*mishaps.SCENES_WITHOUT_STATE, asking.a_failing_source_is_shown)),
        ):
            with serving(args.binary, *options) as url:
                for scene in scenes:
                    scene(Reporter(browser, url, args.shots))
                    print(f"ok {scene.__name__}")


if __name__ == "__main__":
    main()
