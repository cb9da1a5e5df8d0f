"""A person at the page, in Chromium."""

import json
import os
import shutil
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from selenium.common.exceptions import (
    ElementClickInterceptedException,
    StaleElementReferenceException,
)
from selenium.webdriver import ActionChains, Chrome, ChromeOptions, ChromeService, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

TOKEN = "sesame"
PATIENCE_SECONDS = 120
LOADING = "body:not(:has(#unlock[open])) main[aria-busy]"
FIND = """return [...document.querySelectorAll(arguments[0])]
    .filter((one) => one.checkVisibility() && one.textContent.includes(arguments[1]))"""


class Reporter:
    def __init__(self, browser: Chrome, url: str, shots: Path | None) -> None:
        self.browser, self.url, self.shots = browser, url, shots
        passing = [StaleElementReferenceException, ElementClickInterceptedException]
        self.wait = WebDriverWait(browser, PATIENCE_SECONDS, 0.05, passing)

    def runs(self, script: str, *args):
        return self.browser.execute_script(script, *args)

    def finds(self, selector: str, text: str = "") -> list:
        return self.runs(FIND, selector, text)

    def awaits(self, condition: Callable[[], object], failure: str):
        return self.wait.until(lambda _: condition(), failure)

    def sees(self, selector: str, text: str = ""):
        """Waits for such an element in a view that has finished loading."""

        def found():
            return not self.finds(LOADING) and self.finds(selector, text)

        return self.awaits(found, f"no {selector} holds {text!r}")[0]

    def reads(self, selector: str) -> str:
        return self.sees(selector).get_property("textContent")

    def clicks(self, selector: str, text: str = "") -> None:
        def click() -> bool:
            target = self.sees(selector, text)
            self.runs("arguments[0].scrollIntoView({block: 'nearest'})", target)
            target.click()
            return True

        self.awaits(click, f"no {selector} to click")

    def types(self, *keys: str) -> None:
        ActionChains(self.browser).send_keys(*keys).perform()

    def fills(self, name: str, text: str) -> None:
        field = self.browser.find_element(By.CSS_SELECTOR, f"dialog[open] [name={name}]")
        field.send_keys(Keys.CONTROL, "a")
        field.send_keys(text)

    def visits(self, path: str) -> None:
        self.runs("document.activeElement.blur(); location.hash = arguments[0]", f"#/{path}")

    def opens(self, name: str) -> dict:
        entity = self.asks("entities", q=name)["entities"][0]
        self.visits(f"entity/{entity['entity']}")
        self.sees(".kicker + h1", entity["name"])
        return entity

    def shoots(self, name: str) -> None:
        assert not {"chain", "chains", "epoch"} & set(self.reads("main").lower().split())
        if self.shots:
            self.browser.save_screenshot(self.shots / f"{name}.png")

    def asks(self, path: str, body: bytes | None = None, **values: str) -> dict:
        """Asks the API, behind the page's back."""
        url = f"{self.url}/{path}?{urlencode(values)}"
        request = urllib.request.Request(url, body, {"Authorization": f"Bearer {TOKEN}"})
        with urllib.request.urlopen(request) as reply:
            return json.load(reply)

    def posts(self, *lines: str) -> None:
        assert self.asks("documents", "\n".join(lines).encode())["rejected"] == []

    def corrects(self, action: str, **fields: object) -> dict:
        return self.asks("corrections", json.dumps({"action": action, **fields}).encode())

    def saves(self, foreseen: str = "") -> None:
        """Sends the open dialog, once its preview says that."""
        if foreseen:
            self.sees("dialog:has(.primary:enabled) .preview", foreseen)
        self.clicks("dialog[open] .primary:enabled")

    @contextmanager
    def in_another_tab(self) -> Iterator[None]:
        first = self.browser.current_window_handle
        self.browser.switch_to.new_window("tab")
        self.browser.get(self.url)
        self.sees("#live", "Live")
        yield
        self.browser.close()
        self.browser.switch_to.window(first)

    def entity_of(self, doc: str) -> str:
        return self.asks(f"documents/{doc}")["chains"][0]["entity"]

    def documents_of(self, name: str) -> set[str]:
        entity = self.asks("entities", q=name)["entities"][0]["entity"]
        return {chain["doc"] for chain in self.asks(f"entities/{entity}/chains")["chains"]}

    def errors(self) -> list:
        """Of scripts and of the content security policy. A refused request is the page's to show."""
        log = self.browser.execute("getLog", {"type": "browser"})["value"]
        return [entry for entry in log if entry["source"] != "network"]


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
