"""Scenes in which a reporter corrects things."""

import json
import random

from newsroom import chart, line
from reporter import Reporter
from selenium.webdriver import ActionChains, Keys

HOLLY = "Holly Martin"
SWIMMING = "swam the freestyle final in the pool, and her coach praised the medal and the record"
BANKING = "raised the interest rate at the bank, as inflation and the budget deficit grew again"


def holly(id: str, about: str, day: int) -> str:
    return line(
        id, f"News|{{0}} {about}.{chart(random.Random(day))}", [HOLLY], date=f"2026-03-{day:02}"
    )


def a_parting_holds_for_later_articles_and_mentions_can_be_moved(reporter: Reporter) -> None:
    reporter.posts(
        *(holly(f"bank-{day}", BANKING, day) for day in (1, 2, 3)),
        *(holly(f"pool-{day}", SWIMMING, day) for day in (4, 5)),
        json.dumps(
            {"id": "mix", "same": [{"doc": doc, "chain": "c0"} for doc in ("bank-1", "pool-4")]}
        ),
    )
    reporter.opens(HOLLY)
    reporter.sees(".lede", "5 articles")
    reporter.types("j", "x", "j", "x")
    reporter.sees(".selection", "2 mentions selected")
    reporter.clicks(".selection button", "Part")
    reporter.fills("name", "Holly Martin (swimmer)")
    reporter.shoots("part")
    reporter.types(Keys.ENTER)
    reporter.sees("h1", "(swimmer)")
    reporter.sees(".lede", "2 articles")

    reporter.posts(holly("pool-6", SWIMMING, 6), holly("bank-7", BANKING, 7))
    swimmer, banker = reporter.entity_of("pool-4"), reporter.entity_of("bank-1")
    assert [reporter.entity_of("pool-6"), reporter.entity_of("bank-7")] == [swimmer, banker]
    reporter.visits("corrections?show=rulings")
    reporter.sees(".correction .problem", "Overridden")

    reporter.visits(f"entity/{banker}")
    reporter.sees(".lede", "4 articles")
    reporter.types("j", "x")
    reporter.clicks(".selection button", "Move")
    reporter.clicks("dialog .choice", "(swimmer)")
    reporter.clicks("dialog .primary")
    reporter.sees("#notice", "Moved 1 mention")
    reporter.sees(".lede", "3 articles")
    assert reporter.entity_of("bank-7") == swimmer
    reporter.types("u")
    reporter.sees("#notice", "Undone: Moved 1 mention")
    assert reporter.entity_of("bank-7") == banker


def a_join_is_announced_and_undone_from_the_history(reporter: Reporter) -> None:
    absorbed = reporter.opens("Odile Crannock")["entity"]
    reporter.clicks("main button", "Join with")
    reporter.fills("q", "fenmore")
    reporter.clicks("dialog .choice", "Lucia Fenmore")
    reporter.clicks("dialog .primary")
    reporter.sees("#notice", "Joined “Odile Crannock” with “Lucia Fenmore”")
    reporter.sees("h1", "Lucia Fenmore")
    reporter.posts(line("opera-2", "Opera|{0} sang Verdi arias again.", ["Odile Crannock"]))
    lucia = reporter.asks("entities", q="Lucia Fenmore")["entities"][0]["entity"]
    assert reporter.entity_of("opera-2") == lucia

    reporter.visits(f"entity/{absorbed}")
    reporter.sees(".banner", "Odile Crannock was joined to Lucia Fenmore")
    # The notice went with its view, so this key has nothing to undo.
    reporter.types("u")
    reporter.visits("corrections")
    reporter.clicks("main input[type=search]")
    reporter.types("crannock")
    reporter.awaits(lambda: len(reporter.finds(".correction")) == 1, "the search narrows nothing")
    assert reporter.entity_of("opera") == lucia
    reporter.clicks(".correction button", "Undo")
    reporter.sees(".correction", "Undone")
    assert reporter.entity_of("opera") != lucia
    reporter.shoots("corrections")
    reporter.visits(f"entity/{absorbed}")
    reporter.sees(":is(h1, .banner a)", "Odile Crannock")


def a_merge_from_elsewhere_changes_no_heading_unasked(reporter: Reporter) -> None:
    reporter.posts(line("baker", "Bread|{0} baked.", ["Piet Oudekerk"]))
    reporter.opens("Piet Oudekerk")
    chains = [{"doc": doc, "chain": "c0"} for doc in ("baker", "late")]
    reporter.posts(json.dumps({"id": "elsewhere", "same": chains}))
    reporter.sees("#pending", "Now joined to Marta Veldanova")
    reporter.sees("h1", "Piet Oudekerk")
    reporter.posts(json.dumps({"id": "elsewhere", "delete": True}))


def rename_watch_and_ignore(reporter: Reporter) -> None:
    reporter.opens("Karim Zafrani")
    reporter.clicks("main button", "Rename")
    reporter.fills("name", "Dr Karim al-Zafrani" + Keys.ENTER)
    reporter.sees("h1", "Dr Karim al-Zafrani")
    reporter.clicks("main button", "Watch")
    reporter.sees(".kicker .tag", "Watched")
    story = "استقالة|استقال {0} من إدارة الميناء."
    reporter.posts(line("quit", story, ["كريم زفراني"], "ar", url="https://news.example/quit"))
    reporter.sees("#unread")
    reporter.clicks(".masthead a", "Alerts")
    first = reporter.sees(".alert")
    assert "Dr Karim al-Zafrani" in first.text and "استقال" in first.text
    reporter.sees(".alert .outward[href$=quit]")
    reporter.shoots("alerts")

    reporter.opens("Baltavia")
    reporter.clicks("main button", "Ignore")
    reporter.clicks("dialog .primary")
    reporter.sees("#notice", "Ignoring “Baltavia”")
    assert reporter.asks("entities", q="Baltavia")["entities"] == []
    reporter.clicks("#notice button", "Undo")
    reporter.sees("#notice", "Undone")
    reporter.sees(".row", "Baltavia")


def review_asks_each_question_once_and_takes_one_answer_a_click(reporter: Reporter) -> None:
    reporter.clicks("#theme")
    reporter.clicks(".masthead a", "Review")
    before = reporter.asks("corrections")["total"]
    asked = [reporter.reads(".question h2")]
    same = reporter.sees("fieldset:enabled .same")
    ActionChains(reporter.browser).double_click(same).perform()
    for key in "dsd":
        reporter.awaits(lambda: reporter.reads(".question h2") != asked[-1], "no next question")
        asked.append(reporter.reads(".question h2"))
        reporter.sees("fieldset:enabled")
        assert reporter.asks("corrections")["total"] == before + len(asked) - 1
        reporter.shoots("review")
        reporter.types(key)
    assert len(set(asked)) == len(asked)
    assert reporter.errors() == []


SCENES = (
    a_parting_holds_for_later_articles_and_mentions_can_be_moved,
    a_join_is_announced_and_undone_from_the_history,
    a_merge_from_elsewhere_changes_no_heading_unasked,
    rename_watch_and_ignore,
    review_asks_each_question_once_and_takes_one_answer_a_click,
)
