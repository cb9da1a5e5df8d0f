#!/usr/bin/env python3
"""Use the web page in Chromium as a reporter would. Needs chromedriver and selenium.

The scenes share one feed, and each goes on from where the last one stopped.
"""

import argparse
import os
import subprocess
from pathlib import Path

import correcting
import reading
from reporter import TOKEN, Reporter, open_browser


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--shots", type=Path, help="a folder for screenshots")
    args = parser.parse_args()
    with subprocess.Popen(
        [args.binary.resolve(), "run", "--serve", "127.0.0.1:0"],
        env={**os.environ, "COREFLOW_TOKEN": TOKEN},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as run:
        try:
            assert run.stderr
            url = run.stderr.readline().split()[-1]
            with open_browser() as browser:
                reporter = Reporter(browser, url, args.shots)
                for scene in (*reading.SCENES, *correcting.SCENES):
                    scene(reporter)
                    print(f"ok {scene.__name__}")
        finally:
            run.terminate()
            run.communicate()


if __name__ == "__main__":
    main()
