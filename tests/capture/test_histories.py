"""`lab capture --watch`, through a stand-in for kubectl."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import lab
from lab.commands.capture import watching
from tests.support.manifests import at, listed
from tests.support.stand_in_kubectl import PRIVATE, answers, queued_job, resource_of, served, small_cluster

DELETED_AT = at("10:00")


@pytest.fixture(autouse=True)
def _hurried(monkeypatch):
    for name, seconds in (("PAUSE", 0.02), ("LONGEST_PAUSE", 0.1), ("ROUND", 0.2)):
        monkeypatch.setattr(watching, name, seconds)
    monkeypatch.setattr("lab.formats.capture.files.now", lambda: DELETED_AT)


def written():
    return "".join(path.read_text() for path in sorted(Path("history").glob("*.jsonl")))


def files():
    return sorted(path.name for path in Path("history").iterdir())


def until(has_happened):
    deadline = time.monotonic() + 60
    while not has_happened():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def watch(monkeypatch):
    """Watches while `steps` runs, and then ends as at Ctrl-C."""

    def watch(steps):
        failures, is_done = [], threading.Event()

        def run():
            try:
                steps()
            except BaseException as error:
                failures.append(error)
            is_done.set()

        def show_progress(_):
            if thread.ident is None:
                thread.start()
            if is_done.is_set():
                raise KeyboardInterrupt

        thread = threading.Thread(target=run)
        with monkeypatch.context() as patch:
            patch.setattr(watching.Watch, "_show_progress", show_progress)
            taken = lab.capture("history", watch=True)
        assert failures == []
        return taken

    return watch


def without(name):
    return [each for each in small_cluster() if name not in each["metadata"]["name"]]


def durations():
    found = lab.load("history")
    return dict(found.jobs.select("job", "duration").rows()), " ".join(found.summary["warnings"])


def test_it_is_a_history_though_nothing_has_changed(kubectl, write):
    assert not lab.capture("history", watch=True, duration=0)["interrupted"]
    dump = write("dump.json", listed(*small_cluster()))
    assert answers("history") == answers(dump, from_="kubernetes-history")
    assert PRIVATE not in written()


def test_a_job_outlives_its_deletion_and_ends_then(kubectl, watch):
    job = queued_job("brief", 1, "09:30")
    for each in job:
        kubectl.announce(resource_of(each).name, ("ADDED", each), ("DELETED", each))
    assert watch(lambda: until(lambda: all(f'"deleted":"{e["metadata"]["uid"]}"' in written() for e in job)))[
        "interrupted"
    ]
    found, warnings = durations()
    assert (found, "later dump" in warnings) == ({"train": None, "tune": None, "brief": 1800}, False)


@pytest.mark.parametrize("ending", ["none", "expired", "failed"])
def test_it_catches_up_with_what_no_watch_has_told(kubectl, watch, ending):
    def steps():
        kubectl.serve([*without("train"), *queued_job("later", 1, "09:40")])
        until(lambda: written().count('"missing"') == 3 and written().count('"name":"later"') >= 3)

    for name in ("jobs.batch", "workloads.kueue.x-k8s.io", "pods"):
        if ending == "expired":
            kubectl.announce(name, ("ERROR", {"kind": "Status", "code": 410, "reason": "Expired"}))
        elif ending == "failed":
            kubectl.fail(f"{name}.watch", "error: unexpected EOF", '{"type": "ADD')
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(watching, "PAUSE", 0.5 if ending == "none" else watching.PAUSE)
        watch(steps)
    found, warnings = durations()
    assert (found, "had not ended when last seen" in warnings) == ({"train": 3540, "tune": None, "later": None}, True)


def test_it_misses_no_deletion_while_a_watch_is_slow_to_begin(kubectl, watch):
    def steps():
        kubectl.serve([*small_cluster(), *queued_job("brief", 1)])
        until(lambda: '"uid":"Job-brief"' in written())
        kubectl.serve(small_cluster())
        until(lambda: '"missing":"Job-brief"' in written())

    watch(steps)


def test_it_finds_a_kind_that_is_installed_later(kubectl, watch):
    def steps():
        kubectl.serve([*small_cluster(), served("kueue.x-k8s.io/v1beta2", "Cohort", "late", spec={})])
        kubectl.announce("cohorts.kueue.x-k8s.io")
        until(lambda: '"late"' in written())

    watch(steps)


def test_a_kind_that_may_be_listed_but_not_watched_is_a_caveat(kubectl, watch):
    kubectl.forbid("pods.watch")
    assert watch(lambda: until(lambda: '"refused"' in written()))["refused"][0]["resource"] == "pods"
    assert "the unread pods" in durations()[1]


def test_it_goes_on_in_its_folder_after_a_torn_line(kubectl, call):
    first = lab.capture("history", watch=True, duration=0)
    whole, before = written(), answers("history")
    Path("history/history-0001.jsonl").write_text(whole + '{"apiVersion":"v1","kind":"Po')
    assert answers("history") == before
    again = lab.capture("history", watch=True, duration=0)
    assert (first["resumed"], again["resumed"], again["changes"]) == (False, True, 0)
    _, out, err = call("check", "history")
    assert ("a gap in the history" in err, "a gap" in out) == (True, False)
    kubectl.serve(without("train"))
    assert lab.capture("history", watch=True, duration=0)["changes"] == 3
    assert (written().startswith(whole), durations()[0]) == (True, {"train": 3540, "tune": None})


def test_a_line_that_is_spoilt_elsewhere_is_named(kubectl):
    lab.capture("history", watch=True, duration=0)
    Path("history/history-0001.jsonl").write_text(written().replace('"kind":"Node"', "", 1))
    with pytest.raises(lab.InputError, match=r"history-0001.jsonl:2: not valid JSON"):
        lab.load("history")


def another_cluster():
    return json.loads(json.dumps(small_cluster()).replace('"uid": "', '"uid": "other-'))


def test_it_keeps_to_one_cluster(kubectl, watch):
    def steps():
        calls = len(kubectl.calls)
        kubectl.answer("namespaces", listed(*(each for each in another_cluster() if each["kind"] == "Namespace")))
        until(lambda: sum("get namespaces" in each for each in kubectl.calls[calls:]) > 2)
        kubectl.serve(another_cluster())
        time.sleep(0.3)

    kubectl.announce("pods")
    watch(steps)
    assert "Pod-train" in written() and "other-Pod" not in written()
    with pytest.raises(lab.InputError, match="the history of another cluster"):
        lab.capture("history", watch=True, duration=0)


def test_it_replaces_nothing(kubectl, write, call):
    mine = write("home/history/history-0001.jsonl", "mine\n")
    assert "is not empty" in call("capture", "--watch", "--out", "history")[2]
    assert call("capture", "--watch", "--duration", "0", "--force", "--out", "history")[0] == 0
    assert "holds a history" in call("capture", "--force", "--out", "history")[2]
    assert (mine.read_text(), files()) == ("mine\n", [mine.name, "history-0002.jsonl"])


def test_a_cluster_that_is_never_reached_leaves_no_folder(kubectl, call):
    kubectl.fail("api-resources", "The connection was refused")
    assert (call("capture", "--watch", "--out", "history")[0], list(Path().iterdir())) == (2, [])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=lambda number: number.name)
def test_a_signal_loses_nothing(kubectl, call, number):
    command = [sys.executable, "-m", "lab", "capture", "--watch", "--out", "history"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, process_group=0
    ) as process:
        try:
            assert process.stderr.readline().startswith("Watching ")
            assert "another run is writing" in call(*command[3:])[2]
        finally:
            os.killpg(process.pid, number)
        said = process.communicate()[1]
    assert (process.returncode, said) == ((130, "Interrupted.\n") if number == signal.SIGINT else (-number, ""))
    assert lab.capture("history", watch=True, duration=0)["changes"] == 0
    assert (files(), set(durations()[0])) == (["history-0001.jsonl", "history-0002.jsonl"], {"train", "tune"})
