"""Scenes in which a colleague, the network or the run gets in the way of a correction."""

from correcting import renames
from newsroom import line
from reporter import TOKEN, Reporter
from selenium.webdriver import Keys

# Each action reaches the server. Its answer waits for `release()`, and the first few are lost.
LOSE_ANSWERS = """let lost = arguments[0];
    const [send, released] = [fetch, new Promise((resolve) => (window.release = resolve))];
    window.fetch = async (path, options) => {
        const answer = await send(path, options);
        if (options.method !== "POST") return answer;
        await released;
        if (lost-- > 0) throw new TypeError("lost");
        return answer;
    };"""
PRETEND_TO_LOAD = """const send = fetch;
    window.isLoading = true;
    window.fetch = async (path, options) => {
        const answer = await send(path, options);
        if (path !== "status" || !isLoading) return answer;
        return Response.json({ ...(await answer.json()), busy: true });
    };"""


def name_of(reporter: Reporter, entity: dict) -> str:
    return reporter.asks(f"entities/{entity['entity']}")["name"]


def two_people_rename_at_once(reporter: Reporter) -> None:
    daniel = reporter.opens("Daniel Korvath")
    reporter.clicks("main button", "Rename")
    with reporter.in_another_tab():
        reporter.opens("Daniel Korvath")
        renames(reporter, "Captain Korvath")
    reporter.fills("name", "Dan Korvath" + Keys.ENTER)
    reporter.sees("#notice", "since you saw it: Renamed Daniel Korvath to Captain Korvath")
    reporter.sees("h1", "Captain Korvath")
    reporter.shoots("conflict")
    renames(reporter, "Dan Korvath")

    reporter.corrects("rename", entity=daniel["entity"], name="Admiral Korvath")
    reporter.clicks("#notice button", "Undo")
    reporter.sees("#notice", "since you saw it: Renamed Dan Korvath to Admiral Korvath")
    assert name_of(reporter, daniel) == "Admiral Korvath"
    reporter.visits("corrections")
    reporter.sees(".correction", "Daniel Korvath to Captain KorvathChanged since")


def a_stale_question_takes_no_answer(reporter: Reporter) -> None:
    for answer in (".same", ".different"):
        reporter.visits("corrections")
        reporter.sees(".correction")
        reporter.visits("review")
        reporter.sees(".question fieldset:enabled")
        question = reporter.asks("review")["pairs"][0]
        chains = [{"doc": one["doc"], "chain": one["chain"]} for one in question["chains"]]
        done = reporter.corrects("confirm", chains=chains, same=question["kind"] == "member")
        reporter.clicks(f".question {answer}")
        reporter.sees("#notice", "Nothing was saved, because this has been corrected")
        assert reporter.asks("corrections")["corrections"][0]["correction"] == done["correction"]
        reporter.corrects("undo", correction=done["correction"])


def a_slow_save_shows_progress_and_a_lost_answer_is_asked_for_again(reporter: Reporter) -> None:
    anton = reporter.opens("Anton Brezhnik")
    before = reporter.asks("corrections")["total"]
    reporter.runs(LOSE_ANSWERS, 1)
    reporter.clicks("main button", "Rename")
    reporter.fills("name", "Minister Brezhnik" + Keys.ENTER)
    reporter.sees("dialog .progress", "Saving")
    reporter.types(Keys.ESCAPE)
    reporter.sees("#notice .progress", "Saving")
    reporter.runs("release()")
    reporter.sees("#notice", "Renamed “Anton Brezhnik” to “Minister Brezhnik”")
    assert reporter.asks("corrections")["total"] == before + 1
    reporter.clicks("#notice button", "Undo")
    reporter.sees("#notice", "Undone")
    assert name_of(reporter, anton) == "Anton Brezhnik"


def a_save_that_is_never_answered_is_not_called_unsaved(reporter: Reporter) -> None:
    before = reporter.asks("corrections")["total"]
    reporter.runs(LOSE_ANSWERS + "release()", 4)
    reporter.clicks("main button", "Watch")
    reporter.sees("#notice", "This may have been saved")
    reporter.clicks("#notice button", "Try again")
    reporter.sees("#notice", "Watching “Anton Brezhnik”")
    assert reporter.asks("corrections")["total"] == before + 1
    assert reporter.errors() == []


def a_run_without_state_says_so_before_any_work(reporter: Reporter) -> None:
    reporter.posts(line("solo", "Bread|{0} baked.", ["Piet Oudekerk"]))
    reporter.browser.get(reporter.url)
    reporter.sees("dialog[open]")
    reporter.types(TOKEN, Keys.ENTER)
    reporter.sees("#unkept", "--state DIR")
    reporter.opens("Piet Oudekerk")
    assert len(reporter.finds(".heading button:disabled")) == len(reporter.finds(".heading button"))
    reporter.shoots("unkept")


def review_does_not_call_a_loading_feed_free_of_doubt(reporter: Reporter) -> None:
    reporter.runs(PRETEND_TO_LOAD)
    reporter.visits("review")
    reporter.sees(".empty", "still loading")
    reporter.runs("isLoading = false")
    reporter.sees(".empty", "Nothing is in doubt in the 1 article so far")


SCENES = (
    two_people_rename_at_once,
    a_stale_question_takes_no_answer,
    a_slow_save_shows_progress_and_a_lost_answer_is_asked_for_again,
    a_save_that_is_never_answered_is_not_called_unsaved,
)
SCENES_WITHOUT_STATE = (
    a_run_without_state_says_so_before_any_work,
    review_does_not_call_a_loading_feed_free_of_doubt,
)
