#!/usr/bin/env python3
"""Time questions in words and profiles against an entity's page, on a state folder.

A first question reads the texts for its profiles, and a second finds them cached.
"""

import argparse
import json
import random
import subprocess
from pathlib import Path
from statistics import median
from time import perf_counter
from urllib.parse import urlencode
from urllib.request import urlopen

from common import Json, markdown_table, percentile

QUESTIONS = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("state", type=Path)
    args = parser.parse_args()
    command = [args.binary.resolve(), "run", "--state", args.state, "--serve", "0"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=subprocess.PIPE) as run:
        assert run.stderr
        url = next(line for line in run.stderr if b"serving" in line).split()[-1].decode()
        urlopen(f"{url}/documents", b'{"id":"none","delete":true}').read()
        times: dict[str, list[float]] = {}

        def ask(label: str, path: str, **values: object) -> Json:
            start = perf_counter()
            body = urlopen(f"{url}/{path}?{urlencode(values)}").read()
            times.setdefault(label, []).append(1000 * (perf_counter() - start))
            answer: Json = json.loads(body)
            return answer

        # Graphs and lists would read the profiles, but a document's chains do not.
        first = ask("", "entities", limit=1)["entities"][0]["entity"]
        chains = ask("", f"entities/{first}/chains")["chains"]
        articles = [ask("", f"documents/{it['doc']}") for it in chains[:: len(chains) // 500 + 1]]
        entities = sorted({chain["entity"] for it in articles for chain in it["chains"]})
        words = [word for it in articles for word in it["text"].split() if len(word) > 4]
        chance = random.Random(1)
        for entity in chance.sample(entities, QUESTIONS):
            ask("an entity's page, with its profile", f"entities/{entity}")
            ask("the same page again", f"entities/{entity}")
        for word in dict.fromkeys(chance.sample(words, QUESTIONS)):
            ask("counts for a word", "overview", text=word)
            ask("who is in its articles, with 20 profiles", "entities", text=word)
            ask("the same list again", "entities", text=word)
        for entity in ask("", "entities", limit=20)["entities"]:
            ask("the page of one of the 20 largest", f"entities/{entity['entity']}")
        run.kill()
    rows = [
        [label, f"{median(taken):.1f}", f"{percentile(taken, 90):.1f}"]
        for label, taken in times.items()
        if label
    ]
    print(markdown_table(["Question", "Median ms", "p90 ms"], rows))


if __name__ == "__main__":
    main()
