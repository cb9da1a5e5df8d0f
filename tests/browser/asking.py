"""Scenes in which a reporter asks who someone is, and asks in words."""

import json

from reporter import Reporter
from selenium.webdriver import Keys

ORLA, FIRM = "Orla Brandvold", "Quillon Shipyards"


def article(id, text):
    chains = [
        {"id": f"c{number}", "type": kind, "mentions": [{"text": name}]}
        for number, (kind, name) in enumerate([("PER", ORLA), ("ORG", FIRM)])
    ]
    return json.dumps({"id": id, "lang": "en", "text": text, "chains": chains})


def a_profile_shows_its_sentences_and_leads_to_colleagues(reporter: Reporter) -> None:
    reporter.posts(
        article("yard-1", f"{ORLA}, the chief executive of {FIRM}, launched <b>icebreakers</b>."),
        article("yard-2", f"Orders fell at {FIRM}. Nobody could reach {ORLA} on Tuesday."),
    )
    reporter.visits("search?q=brandvold")
    reporter.sees(".row .description", f"Chief executive, {FIRM}")
    reporter.opens(ORLA)
    reporter.sees(".about", "Chief executive")
    reporter.clicks(".claim summary", "chief executive")
    reporter.sees(".claim[open] .quote", "<b>icebreakers</b>")
    reporter.shoots("profile")
    reporter.clicks(".claim a", FIRM)
    reporter.sees("h1", FIRM)
    reporter.sees(".claim summary", ORLA)
    reporter.clicks("a.count", "2")
    reporter.sees(".together", "icebreakers")
    assert len(reporter.finds(".together")) == 1


def words_narrow_every_view(reporter: Reporter) -> None:
    reporter.visits("")
    reporter.clicks("input.words")
    reporter.types("icebreaker", Keys.ENTER)
    reporter.sees("[data-live=top] .row", ORLA)
    assert len(reporter.finds("[data-live=top] .row")) == 2
    reporter.shoots("words")
    reporter.clicks("[data-live=top] .row", ORLA)
    reporter.sees(".lede", "1 article")


def a_run_without_sources_says_so(reporter: Reporter) -> None:
    reporter.visits("sources")
    reporter.sees(".empty", "follows no file")


def a_failing_source_is_shown(reporter: Reporter) -> None:
    reporter.sees("#sources", "1")
    reporter.clicks("#sources")
    reporter.sees(".source", "404")
    reporter.shoots("sources")


SCENES = (
    a_profile_shows_its_sentences_and_leads_to_colleagues,
    words_narrow_every_view,
    a_run_without_sources_says_so,
)
