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


def renames(reporter: Reporter, name: str) -> None:
    reporter.clicks("main button", "Rename")
    reporter.fills("name", name + Keys.ENTER)
    reporter.sees("h1", name)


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
    reporter.types("j", "x")
    reporter.sees(".selection", "1 mention selected")
    reporter.clicks(".selection button", "Part")
    reporter.sees(".preview", "1 mention will follow")
    reporter.sees(".preview .quote", "freestyle")
    reporter.shoots("part")
    reporter.clicks(".preview input")
    reporter.sees(".preview", "No other mention will follow")
    reporter.clicks(".preview input")
    reporter.saves("1 mention will follow")
    reporter.sees("#notice", "Parted 2 mentions")
    reporter.sees(".lede", "2 articles")
    renames(reporter, "Holly Martin (swimmer)")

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
    reporter.clicks("dialog .choice", "Only these")
    reporter.saves("No other mention will follow")
    reporter.sees("#notice", "Moved 1 mention")
    reporter.sees(".lede", "3 articles")
    assert reporter.entity_of("bank-7") == swimmer
    reporter.types("u")
    reporter.sees("#notice", "Undone: Moved 1 mention")
    assert reporter.entity_of("bank-7") == banker
    reporter.visits("corrections")
    for words in (
        "Parted 1 mention of Holly Martin from Holly Martin",
        "Renamed Holly Martin to Holly Martin (swimmer)",
        "Took back: Moved 1 mention of Holly Martin from Holly Martin to Holly Martin (swimmer)",
    ):
        reporter.sees(".correction", words)


def a_join_is_announced_and_undone_from_the_history(reporter: Reporter) -> None:
    absorbed = reporter.opens("Odile Crannock")["entity"]
    reporter.clicks("main button", "Join with")
    reporter.fills("q", "fenmore")
    reporter.clicks("dialog .choice", "Lucia Fenmore")
    reporter.saves("1 mention will move to “Lucia Fenmore”: Odile Crannock")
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
    reporter.sees(".correction", "Joined Odile Crannock with Lucia Fenmore")
    assert reporter.entity_of("opera") == lucia
    reporter.clicks(".correction button", "Undo")
    reporter.sees(".correction", "Undone")
    assert reporter.entity_of("opera") != lucia
    reporter.shoots("corrections")
    reporter.visits(f"entity/{absorbed}")
    reporter.sees("h1", "Odile Crannock")
    assert reporter.entity_of("opera") == absorbed


def a_merge_from_elsewhere_changes_no_heading_unasked(reporter: Reporter) -> None:
    reporter.posts(line("baker", "Bread|{0} baked.", ["Piet Oudekerk"]))
    reporter.opens("Piet Oudekerk")
    chains = [{"doc": doc, "chain": "c0"} for doc in ("baker", "late")]
    reporter.posts(json.dumps({"id": "elsewhere", "same": chains}))
    reporter.sees("#pending", "Now joined to Marta Veldanova")
    reporter.sees("h1", "Piet Oudekerk")
    reporter.posts(json.dumps({"id": "elsewhere", "delete": True}))


def a_wrong_name_is_mended_and_a_watch_follows_the_entity(reporter: Reporter) -> None:
    karim = reporter.opens("Karim Zafrani")
    viktor = reporter.documents_of("Viktor Stralen")
    renames(reporter, "Viktor Stralen")
    renames(reporter, "Dr Karim al-Zafrani")
    reporter.clicks("main button", "Watch")
    reporter.sees(".kicker .tag", "Watched")
    assert reporter.asks(f"entities/{karim['entity']}")["chains"] == karim["chains"]
    assert reporter.documents_of("Viktor Stralen") == viktor
    story = "استقالة|استقال {0} من إدارة الميناء."
    reporter.posts(line("quit", story, ["كريم زفراني"], "ar", url="https://news.example/quit"))
    reporter.sees("#unread")
    reporter.clicks(".masthead a", "Alerts")
    first = reporter.sees(".alert")
    assert "Dr Karim al-Zafrani" in first.text and "استقال" in first.text
    reporter.sees(".alert .outward[href$=quit]")
    reporter.sees(".alert", "“كريم زفراني” is taken to be the same as the one that you watch")
    reporter.clicks("aside li:has(.name) button", "Stop")
    reporter.sees("#notice", "No longer watching “Dr Karim al-Zafrani”")
    assert "watch" not in reporter.asks(f"entities/{karim['entity']}")


def watching_a_name_changes_nothing_and_alerts_say_why(reporter: Reporter) -> None:
    before = reporter.asks("entities", q="Samira Daloumi")["entities"][0]
    for name in ("Samira Dalumi", "Yusra Tembrook"):
        reporter.clicks("main button", "Watch a name")
        reporter.fills("name", name + Keys.ENTER)
        reporter.sees("aside .name", name)
    reporter.sees(".alert:has(a.name)", "“Samira Daloumi” fits the watched name “Samira Dalumi”")
    after = reporter.asks(f"entities/{before['entity']}")
    assert (after["name"], after["chains"]) == (before["name"], before["chains"])

    reporter.posts(line("untagged", "Regatta|The cup went to Yusra Tembrook again.", []))
    reporter.clicks("#pending")
    chainless = reporter.sees(".alert:has(span.name)", "The text has the watched name").text
    assert chainless.startswith("Yusra Tembrook") and "% sure" in chainless
    reporter.shoots("alerts")
    reporter.clicks(".alert:has(span.name) .action", "Read")
    reporter.sees(".reading mark.focus", "Yusra Tembrook")


def ignoring_one_spelling_keeps_the_join_and_the_watch(reporter: Reporter) -> None:
    names = {"desk": "Newsdesk Staff", "cello": "Ilse Brandvold", "duet": "Ренат Кулдашев"}
    reporter.posts(*(line(id, "Music|{0} played.", [name]) for id, name in names.items()))
    reporter.corrects("join", entities=[reporter.entity_of(id) for id in names])
    entity = reporter.entity_of("cello")
    reporter.corrects("watch", entity=entity)
    reporter.visits(f"entity/{entity}")
    reporter.clicks("main button", "Ignore")
    reporter.sees("dialog .choice", "Newsdesk Staff")
    assert reporter.finds("dialog :checked") == []
    reporter.clicks("dialog .choice", "Newsdesk Staff")
    reporter.sees(".preview", "will be left out")
    reporter.shoots("ignore")
    reporter.saves("1 mention of 3 will be left out")
    reporter.sees("#notice", "Ignoring “Newsdesk Staff”")
    reporter.sees(".lede", "2 articles")
    reporter.sees(".kicker .tag", "Watched")
    assert reporter.entity_of("cello") == reporter.entity_of("duet") == entity
    reporter.clicks("#notice button", "Undo")
    reporter.sees(".lede", "3 articles")

    reporter.visits("corrections?q=kuldashev")
    reporter.sees(".correction", "Joined Newsdesk Staff with Ilse Brandvold, Renat Kuldashev")
    reporter.visits("corrections?show=rulings")
    reporter.sees(".correction .tag", "Joined")
    reporter.shoots("in-force")
    reporter.clicks(".correction:has([href*='doc=duet']):has([href*='doc=desk']) button")
    reporter.sees("#notice", "Withdrew the join")
    assert reporter.entity_of("cello") != reporter.entity_of("duet")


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
    a_wrong_name_is_mended_and_a_watch_follows_the_entity,
    watching_a_name_changes_nothing_and_alerts_say_why,
    ignoring_one_spelling_keeps_the_join_and_the_watch,
    review_asks_each_question_once_and_takes_one_answer_a_click,
)
