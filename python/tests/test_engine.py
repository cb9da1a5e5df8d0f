import json
import os
import queue
import signal
import subprocess
import sys
import threading

import coreflow
import pytest


def test_the_events_are_the_commands(marked, command):
    known = {"id": "k1", "known": {"type": "PER", "name": "Ann Roe", "watch": True}}
    lines = [
        known,
        marked("a", "Ann Roe", title="Talks", url="https://example.org/a", date="2026-03-02"),
        marked("b", "Антон Брежник"),
        marked("c", "Li Na"),
        {"id": "r", "same": [{"doc": "b", "chain": "c1"}, {"doc": "c", "chain": "c1"}]},
        {"id": "r", "delete": True},
        {"id": "c", "delete": True},
    ]
    feed = "".join(json.dumps(line) + "\n" for line in lines)
    printed = command("run", "--epoch-docs", 1, "--mentions", input=feed)
    found = []
    with coreflow.Engine(mentions=True) as engine:
        for line in lines:
            engine.push(line)
            found += engine.events()
    assert found == [json.loads(event) for event in printed.splitlines()]
    kinds = {"assign", "retract", "entity", "merge", "split", "alert", "epoch"}
    assert {event["event"] for event in found} == kinds
    assert any("latin" in event for event in found)


def test_a_line_may_be_json_and_a_bad_one_is_an_event(marked):
    with coreflow.Engine() as engine:
        lines = [json.dumps(marked("a", "Ann Roe")) + "\n", b"{oops}", "", marked("b", "Ann Roe")]
        events = list(engine.stream(lines))
        assert [event["line"] for event in events if event["event"] == "rejected"] == [2]
        assert events[-1]["lines"] == 4
        assert [row["doc"] for row in engine.table()] == ["a", "b"]
    with pytest.raises(coreflow.Error, match="closed"):
        engine.push(marked("c", "Ann Roe"))


def test_a_silent_feed_does_not_hold_back_its_events(marked):
    feed = queue.Queue()
    with coreflow.Engine() as engine:
        events = engine.stream(iter(feed.get, None))
        for id in "ab":
            feed.put(marked(id, "Ann Roe"))
            assert next(event for event in events if event["event"] == "assign")["doc"] == id
        feed.put(None)
        assert list(events)[-1]["lines"] == 2


def test_a_failing_feed_gives_its_lines_and_then_its_error(marked):
    def feed():
        yield marked("a", "Ann Roe")
        raise ConnectionError

    seen = []
    with coreflow.Engine() as engine, pytest.raises(ConnectionError):
        seen.extend(event["event"] for event in engine.stream(feed()))
    assert seen == ["entity", "assign", "epoch"]


def test_a_state_folder_answers_as_the_command_does(marked, command, tmp_path):
    with coreflow.Engine(state=tmp_path) as engine:
        engine.push(marked("a", "Anton Brezhnik", date="2026-03-02"))
    with coreflow.Engine(state=tmp_path) as engine:
        engine.push(marked("-b", "Антон Брежник", date="2026-03-09"))
        first, second = engine.table()
    assert first["entity"] == second["entity"]

    def answer(question, *args):
        return json.loads(command(question, "--json", "--state", tmp_path, "--", *args))

    found = coreflow.search(tmp_path, "Брежник", type="PER")
    assert found == answer("search", "Брежник")["entities"] != []
    assert coreflow.search(tmp_path, since="2026-04-01") == []
    assert coreflow.show(tmp_path, first["entity"]) == answer("show", first["entity"])
    chains = ["a", "c1", "-b", "c1"]
    assert coreflow.explain(tmp_path, *chains) == answer("explain", *chains)
    with pytest.raises(coreflow.Error, match="e99"):
        coreflow.show(tmp_path, "e99")


def test_an_action_is_carried_out_and_undone(marked, tmp_path):
    with coreflow.Engine(state=tmp_path) as engine:
        engine.push(marked("a", "Anton Brezhnik"))
        engine.push(marked("b", "Lucia Fenmore"))
        before = [row["entity"] for row in engine.table()]
        joined = engine.correct("join", entities=before)
        assert len(joined["moved"]) == len({row["entity"] for row in engine.table()}) == 1
        engine.correct("undo", correction=joined["correction"])
        assert [row["entity"] for row in engine.table()] == before
        with pytest.raises(coreflow.Error, match="e99"):
            engine.correct("watch", entity="e99")


def test_an_engine_that_is_never_closed_stores_its_lines(marked, tmp_path):
    script = "import coreflow, sys; e = coreflow.Engine(state=sys.argv[1]); e.push(sys.argv[2])"
    line = json.dumps(marked("a", "Ann Roe"))
    subprocess.run([sys.executable, "-c", script, tmp_path, line], check=True)
    assert [found["name"] for found in coreflow.search(tmp_path)] == ["Ann Roe"]


def test_other_threads_run_and_ctrl_c_interrupts_while_it_waits(marked, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    interrupted = threading.Event()

    def interrupt():
        # Opening returns once the engine reads. That this thread goes on shows the GIL to be free.
        with open(pipe, "w"):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            interrupted.wait()

    with coreflow.Engine() as engine:
        threading.Thread(target=interrupt, daemon=True).start()
        with pytest.raises(KeyboardInterrupt):
            engine.read(pipe)
        engine.push(marked("a", "Ann Roe"))
        assert len(engine.table()) == 1
        interrupted.set()


def test_the_command_keeps_its_statuses_and_signals(command, marked):
    assert command("--version").split() == ["coreflow", coreflow.__version__]
    command("run", "--no-such-option", status=2)
    command("run", input="{oops}\n", status=3)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([sys.executable, "-m", "coreflow", "annotate"], **pipes) as child:
        print(json.dumps(marked("a", "Ann Roe")), file=child.stdin, flush=True)
        assert "Ann Roe" in child.stdout.readline()
        child.send_signal(signal.SIGINT)
        assert child.wait() == -signal.SIGINT
