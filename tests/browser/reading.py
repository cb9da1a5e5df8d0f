"""Scenes in which a reporter finds and reads things."""

import json
from datetime import date, timedelta

from newsroom import HOSTILE, feed, line
from reporter import TOKEN, Reporter
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

MARTA = "Marta Veldanova"


def a_wrong_token_is_told_and_the_feed_arrives_live(reporter: Reporter) -> None:
    reporter.browser.get(reporter.url)
    reporter.sees("dialog[open]")
    reporter.types("wrong", Keys.ENTER)
    reporter.sees("#refusal", "not accepted")
    reporter.types(TOKEN, Keys.ENTER)
    reporter.sees(".empty", "as articles arrive")
    reporter.sees("#live", "Live")
    reporter.posts(*feed())
    reporter.sees("[data-live=top] .row", MARTA)
    reporter.sees("[data-live=rising] .row", "Samira Daloumi")
    reporter.shoots("front")


def seven_tabs_work_and_ask_for_no_token(reporter: Reporter) -> None:
    browser, first = reporter.browser, reporter.browser.current_window_handle
    for _ in range(6):
        browser.switch_to.new_window("tab")
        browser.get(f"{reporter.url}/#/alerts")
        reporter.sees("#live", "Live")
    reporter.opens(MARTA)
    for handle in set(browser.window_handles) - {first}:
        browser.switch_to.window(handle)
        browser.close()
    browser.switch_to.window(first)


def everything_on_someone_last_week_from_one_outlet(reporter: Reporter) -> None:
    reporter.clicks(".tabs a", "People")
    reporter.sees(".tabs [aria-current]", "People")
    Select(reporter.sees("select[aria-label=Dates]")).select_by_visible_text("Last 7 days")
    reporter.sees("select.set")
    reporter.types(Keys.TAB)
    reporter.clicks("#query")
    reporter.types("veldanova")
    reporter.sees("h1", "Results for veldanova")
    reporter.sees(".tabs [aria-current]", "People")
    reporter.types(Keys.ENTER)
    reporter.sees(".kicker + h1", MARTA)
    reporter.sees("select[aria-label=Outlet] ~ select")
    outlets = Select(reporter.sees("select[aria-label=Outlet]"))
    next(option for option in outlets.options if "Al Mina" in option.text).click()

    rows = [json.loads(row) for row in feed()]
    since = str(date.fromisoformat(max(row["date"] for row in rows)) - timedelta(6))
    week = [row for row in rows if row["date"] >= since and row["source"] == "Al Mina"]
    hers = reporter.documents_of(MARTA)
    urls = {row["url"] for row in week if row["id"] in hers}
    reporter.sees(".lede", f"{len(urls)} articles")
    assert {link.get_property("href") for link in reporter.finds(".passage .outward")} == urls

    reporter.clicks(".passage .action", "Read")
    reporter.sees(".reading p[dir=rtl][lang=ar] .mention.focus", "مارتا فيلدانوفا")
    assert len(reporter.finds(".reading .mention")) == 3
    assert reporter.sees(".reading .outward").get_property("href") in urls
    reporter.shoots("article")
    reporter.clicks(".mention.focus")
    reporter.sees(".kicker + h1", MARTA)


def copies_are_folded_and_the_pager_has_a_total(reporter: Reporter) -> None:
    marta = reporter.opens(MARTA)
    count = len({doc.rpartition("-")[0] for doc in reporter.documents_of(MARTA)})
    reporter.sees(".lede", f"{marta['chains']} articles, {count} stories")
    reporter.sees(".pager", f"1–20 of {count}")
    reporter.sees(".folded summary", "1 copy of this story")
    reporter.shoots("entity")


def updates_wait_for_the_reader_and_back_returns_to_the_place(reporter: Reporter) -> None:
    marta = reporter.opens(MARTA)
    reporter.types("j" * 8)
    where = "return [document.activeElement.dataset.key, document.activeElement"
    where += ".getBoundingClientRect().top]"
    key, top = reporter.runs(where)
    reporter.runs("getSelection().selectAllChildren(document.querySelector('.quote'))")
    reporter.posts(line("late", "Late news|{0} left the port.", [MARTA], date="2026-03-30"))
    reporter.sees(".lede", f"{marta['chains'] + 1} articles")
    reporter.sees("#live", "Paused")
    assert reporter.runs(where) == [key, top] and reporter.runs("return `${getSelection()}`")

    def is_in_place() -> bool:
        now_key, now_top = reporter.runs(where)
        return now_key == key and abs(now_top - top) < 2

    reporter.types(".")
    reporter.sees(".passage h3", "Late news")
    reporter.sees("#live", "Live")
    assert is_in_place()
    reporter.types(Keys.ENTER)
    reporter.sees(".reading")
    reporter.browser.back()
    reporter.awaits(is_in_place, "Back lost the place")


def an_explanation_is_in_a_readers_words(reporter: Reporter) -> None:
    marta = reporter.opens(MARTA)
    reporter.visits(f"entity/{marta['entity']}?lang=ar")
    reporter.sees("select.set")
    reporter.clicks(".passage .why")
    reporter.sees("h1", "Taken to be the same")
    reporter.sees(".step li", "فيلدانوفا ↔ Veldanova")
    reporter.shoots("explain")

    reporter.posts(line("opera", "Opera|{0} sang Verdi arias.", ["Odile Crannock"]))
    reporter.visits("explain?doc1=opera&chain1=c0&doc2=late&chain2=c0")
    nothing = reporter.sees(".brief li", "Nothing in common")
    assert (
        reporter.runs("return arguments[0].querySelector('.meter span').offsetWidth", nothing) == 0
    )


def a_date_in_year_one_stays_off_the_timeline(reporter: Reporter) -> None:
    reporter.posts(line("ancient", "Old|{0} spoke.", ["Anton Brezhnik"], date="0001-01-01"))
    reporter.opens("Anton Brezhnik")
    reporter.sees(".axis", "in a day")
    reporter.sees(".hint", "Not drawn: 1 article")


def markup_and_script_links_stay_text(reporter: Reporter) -> None:
    story = f"{HOSTILE}|{{0}} spoke."
    urls = ["javascript:alert(3)", " JaVa\tScript:alert(4)", "data:text/html,<script>alert(5)"]
    lines = [line(f"<b>{url}", story, [HOSTILE], source=HOSTILE, url=url) for url in urls]
    reporter.posts(*lines, json.dumps({"id": "<i>", "known": {"name": HOSTILE, "watch": True}}))

    def is_harmless() -> bool:
        selector = "main :is(script, img, .outward, a:not([href^='#/']))"
        return reporter.runs("return !document.querySelector(arguments[0])", selector)

    reporter.opens("quill")
    reporter.sees(".passage h3", HOSTILE.split()[0])
    reporter.sees(".passage .outlet", "<script>alert(1)</script>")
    assert is_harmless()
    reporter.clicks(".passage .action", "Read")
    reporter.sees(".reading h1", "<img src=x")
    assert is_harmless()
    for path in ("", "alerts", "corrections", "corrections?show=rulings"):
        reporter.visits(path)
        reporter.sees("main :is(option, bdi)" if path else "main .filters", "<script>")
        assert is_harmless()
    assert reporter.errors() == []
    reporter.posts(json.dumps({"id": "<i>", "delete": True}))


def nothing_is_cut_or_too_wide_on_a_phone(reporter: Reporter) -> None:
    metrics = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": False}
    reporter.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    marta = reporter.asks("entities", q=MARTA)["entities"][0]["entity"]
    sticking_out = """return [...document.querySelectorAll("main bdi, main a, main button")]
        .filter((one) => one.getBoundingClientRect().right > innerWidth)
        .map((one) => one.textContent)"""
    for name, path, selector in (
        ("front", "", ".thirds"),
        ("entity", f"entity/{marta}", ".passage"),
        ("article", "article?doc=wire/7-0", ".reading"),
        ("review", "review", ".question"),
    ):
        reporter.visits(path)
        reporter.sees(selector)
        assert reporter.runs(sticking_out) == [], name
        reporter.shoots(f"phone-{name}")
    reporter.visits("")
    reporter.sees(".thirds")
    Select(reporter.sees("select[aria-label=Dates]")).select_by_visible_text("Choose dates…")
    since, until = (reporter.sees(f"dialog [name={name}]").rect for name in ("since", "until"))
    assert since["y"] + since["height"] <= until["y"]
    reporter.shoots("phone-dates")
    reporter.types(Keys.ESCAPE)
    reporter.browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def a_failure_says_what_to_do_and_mends_itself(reporter: Reporter) -> None:
    reporter.visits("entity/e999999")
    reporter.sees("h1", "That is not here")
    reporter.sees("main button", "Search by name")
    reporter.browser.set_network_conditions(offline=True, latency=0, throughput=-1)
    reporter.visits("")
    reporter.sees(".lede", "still running")
    reporter.sees("main button", "Try again")
    reporter.sees("#live", "Offline")
    reporter.browser.delete_network_conditions()
    reporter.sees(".row", MARTA)


SCENES = (
    a_wrong_token_is_told_and_the_feed_arrives_live,
    seven_tabs_work_and_ask_for_no_token,
    everything_on_someone_last_week_from_one_outlet,
    copies_are_folded_and_the_pager_has_a_total,
    updates_wait_for_the_reader_and_back_returns_to_the_place,
    an_explanation_is_in_a_readers_words,
    a_date_in_year_one_stays_off_the_timeline,
    nothing_is_cut_or_too_wide_on_a_phone,
    markup_and_script_links_stay_text,
    a_failure_says_what_to_do_and_mends_itself,
)
