"""Scenes in which a reporter gets about: by filters, by keys and through long things."""

import json

from newsroom import line
from reading import MARTA
from reporter import Reporter
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select


def chooses(reporter: Reporter, menu: str, text: str) -> None:
    def choose() -> bool:
        Select(reporter.sees(f"select[aria-label={menu}]")).select_by_visible_text(text)
        return True

    reporter.awaits(choose, f"{menu} has no {text!r}")


def the_latest_day_moves_on_and_outlasts_an_article(reporter: Reporter) -> None:
    reporter.visits("")
    reporter.sees(".thirds")
    chooses(reporter, "Dates", "Latest day")
    reporter.sees("select.set")
    reporter.runs("document.activeElement.blur()")
    reporter.posts(line("april", "Spring|{0} sailed.", ["Oona Pellworth"], date="2026-04-20"))
    reporter.sees("[data-live=top] li:only-child", "Oona")
    reporter.clicks("[data-live=top] .row")
    reporter.clicks(".passage .action", "Read")
    reporter.sees(".reading")
    reporter.clicks("#now")
    reporter.sees("[data-live=top] li:only-child", "Oona")


def nobody_rises_or_is_new_without_a_past(reporter: Reporter) -> None:
    reporter.visits("?since=2026-01-01&lang=ru")
    reporter.sees("[data-live=rising] .empty", "no earlier articles")
    reporter.posts(json.dumps({"id": "ancient", "delete": True}))
    reporter.visits("list/new?since=2026-01-01")
    reporter.sees("[data-list] .empty", "no earlier articles")


def a_companion_is_found_after_a_join(reporter: Reporter) -> None:
    reporter.posts(line("pair", "Duet|{0} met {1}.", ["Oona Pellworth", "Tibor Hallasz"]))
    oona, tibor = (chain["entity"] for chain in reporter.asks("documents/pair")["chains"])
    lucia = reporter.asks("entities", q="Lucia Fenmore")["entities"][0]["entity"]
    reporter.corrects("join", entities=[lucia, tibor])
    reporter.visits(f"entity/{oona}?with={tibor}")
    reporter.sees(".chip", "With Lucia Fenmore")
    reporter.sees(".passage h3", "Duet")


def a_long_untitled_article_opens_at_the_mention(reporter: Reporter) -> None:
    text = "Gales close the strait\n" + "Ships stay in port.\n" * 80 + "Marta Oskelund agreed.\n"
    chains = [{"id": "c0", "type": "PER", "mentions": [{"text": "Marta Oskelund"}]}]
    reporter.posts(json.dumps({"id": "long", "lang": "en", "text": text, "chains": chains}))
    reporter.opens("Marta Oskelund")
    reporter.clicks(".passage .action", "Read")
    reporter.sees(".reading h1", "Gales close the strait")
    bottom = "return arguments[0].getBoundingClientRect().bottom / innerHeight"
    assert 0 < reporter.runs(bottom, reporter.sees(".mention.focus")) <= 1


def an_entity_of_one_article_says_why_it_stands_alone(reporter: Reporter) -> None:
    apart = {"id": "twins", "different": [{"doc": doc, "chain": "c0"} for doc in ("long", "twin")]}
    reporter.posts(line("twin", "Gala|{0} danced.", ["Marta Oskelund"]), json.dumps(apart))
    reporter.visits(f"entity/{reporter.entity_of('twin')}")
    reporter.clicks(".passage .why", "Why not Marta Oskelund?")
    reporter.sees("h1", "Taken to be different")


def every_outlet_is_counted_and_can_be_chosen(reporter: Reporter) -> None:
    story, cast = "Wire|{0} spoke.", ["Edda Quillfeather"]
    reporter.posts(*(line(f"o{at}", story, cast, source=f"Outlet {at:03}") for at in range(303)))
    reporter.opens(cast[0])
    reporter.sees(".lede", "303\xa0outlets")
    chooses(reporter, "Outlet", "One of 3 more…")
    reporter.fills("source", "outlet 302" + Keys.ENTER)
    reporter.sees(".passage .outlet", "Outlet 302")


def the_keyboard_reaches_the_timeline_and_the_next_page(reporter: Reporter) -> None:
    reporter.opens(MARTA)
    reporter.runs("arguments[0].focus()", reporter.sees(".toolbar button", "Download"))
    reporter.types(Keys.TAB, Keys.TAB, Keys.ENTER)
    reporter.sees(".pager", "21–40 of")
    for key, code, shown in (("P", "KeyP", "1–20 of"), ("т", "KeyN", "21–40 of")):
        event = {"type": "keyDown", "key": key, "code": code}
        reporter.browser.execute_cdp_cmd("Input.dispatchKeyEvent", event)
        reporter.sees(".pager", shown)
    reporter.runs("arguments[0].focus()", reporter.sees(".bars [tabindex='0']"))
    reporter.types(Keys.LEFT)
    day = reporter.runs("return document.activeElement.title").partition(":")[0]
    assert day == reporter.finds(".bars a")[-2].get_property("title").partition(":")[0]
    reporter.types(Keys.ENTER)
    reporter.sees("select.set", day)


SCENES = (
    the_latest_day_moves_on_and_outlasts_an_article,
    nobody_rises_or_is_new_without_a_past,
    a_companion_is_found_after_a_join,
    a_long_untitled_article_opens_at_the_mention,
    an_entity_of_one_article_says_why_it_stands_alone,
    every_outlet_is_counted_and_can_be_chosen,
    the_keyboard_reaches_the_timeline_and_the_next_page,
)
