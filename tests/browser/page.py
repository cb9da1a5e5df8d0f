#!/usr/bin/env python3
"""Use the web page in Chromium as an analyst would. Needs chromedriver and selenium."""

import argparse
import os
import shutil
import subprocess
import urllib.request
from pathlib import Path

from newsroom import HOSTILE, feed
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import Chrome, ChromeOptions, ChromeService, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

TOKEN = "sesame"
PATIENCE_SECONDS = 120


class Analyst:
    def __init__(self, browser: Chrome, url: str, shots: Path | None) -> None:
        self.browser, self.url, self.shots = browser, url, shots
        stale = [StaleElementReferenceException]
        self.wait = WebDriverWait(browser, PATIENCE_SECONDS, 0.1, stale)

    def sees(self, selector: str, text: str = "") -> None:
        def is_shown(browser: Chrome) -> bool:
            found = browser.find_elements(By.CSS_SELECTOR, selector)
            return any(text in str(one.get_property("textContent")) for one in found)

        self.wait.until(is_shown, f"no {selector} holds {text!r}")

    def clicks(self, selector: str) -> None:
        def click(browser: Chrome) -> bool:
            browser.find_element(By.CSS_SELECTOR, selector).click()
            return True

        self.wait.until(click, f"no {selector} to click")

    def types(self, *keys: str) -> None:
        for text in keys:
            self.browser.switch_to.active_element.send_keys(text)

    def opens(self, name: str, typed: str) -> None:
        self.types("/", typed)
        self.sees("h1", f"Results for {typed}")
        self.sees(".row", name)
        self.types(Keys.ENTER)
        self.sees(".kicker + h1", name)

    def shoots(self, name: str) -> None:
        if self.shots:
            self.browser.save_screenshot(self.shots / f"{name}.png")

    def posts(self, lines: str) -> None:
        headers = {"Authorization": f"Bearer {TOKEN}"}
        request = urllib.request.Request(f"{self.url}/documents", lines.encode(), headers)
        urllib.request.urlopen(request).close()


def unlock_and_watch_the_feed_arrive(analyst: Analyst) -> None:
    analyst.browser.get(analyst.url)
    analyst.sees("dialog[open]")
    analyst.types(TOKEN + Keys.ENTER)
    analyst.sees(".empty", "as documents arrive")
    analyst.sees("#live", "Live")
    analyst.posts("\n".join(feed()))
    analyst.sees(".row", "Marta Veldanova")
    analyst.shoots("front")
    # From here on, any entry is a fault; the first requests were rightly refused.
    analyst.browser.execute("getLog", {"type": "browser"})


def find_explain_and_split(analyst: Analyst) -> None:
    analyst.opens("Marta Veldanova", "marta veldanova")
    analyst.shoots("entity")
    analyst.clicks(".tabs a[href$='lang=ar']")
    analyst.sees(".tabs [aria-current]", "Arabic")
    analyst.sees(".passage p[dir=rtl][lang=ar] mark", "مارتا فيلدانوفا")
    analyst.clicks(".passage .why")
    analyst.sees("h1", "One entity")
    analyst.sees(".step", "The names match")
    analyst.shoots("explain")
    analyst.clicks("button.different")
    analyst.sees("h1", "Two entities")
    analyst.clicks(".panel h2 a")
    analyst.sees("aside", "split from")
    analyst.browser.back()
    analyst.sees("h1", "Two entities")
    analyst.types("u")
    analyst.sees("h1", "One entity")


def review_by_keyboard_in_the_dark(analyst: Analyst) -> None:
    analyst.clicks("#theme")
    analyst.clicks(".masthead a[href='#/review']")
    analyst.sees(".doubt")
    analyst.types("j", "s")
    analyst.sees("#notice", "Ruled the same")
    analyst.shoots("review")
    analyst.clicks(".masthead a[href='#/rulings']")
    analyst.sees(".ruling", "Same")
    analyst.types("j", Keys.ENTER)
    analyst.sees(".empty", "No one has ruled")


def hostile_text_stays_text(analyst: Analyst) -> None:
    analyst.opens("<script>alert(1)</script>", "quill")
    analyst.sees(".passage h3", HOSTILE)
    assert not analyst.browser.find_elements(By.CSS_SELECTOR, "main script, main img")
    assert analyst.browser.execute("getLog", {"type": "browser"})["value"] == []


def open_browser() -> Chrome:
    options = ChromeOptions()
    options.add_argument("--headless")
    options.add_argument("--window-size=1280,1000")
    options.add_argument("--disable-background-networking")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    driver = shutil.which("chromedriver")
    if not driver:
        raise SystemExit("chromedriver is not on the PATH")
    return Chrome(options, ChromeService(driver))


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
                analyst = Analyst(browser, url, args.shots)
                for scene in (
                    unlock_and_watch_the_feed_arrive,
                    find_explain_and_split,
                    review_by_keyboard_in_the_dark,
                    hostile_text_stays_text,
                ):
                    scene(analyst)
                    print(f"ok {scene.__name__}")
        finally:
            run.terminate()
            run.communicate()


if __name__ == "__main__":
    main()
