"""A history is counted once, and truly: owners, run times, evictions, reruns and pages."""

import json
from pathlib import Path

import polars as pl
import pytest

import lab
from tests.support.manifests import at, listed, manifest, node, pod

CASES = Path(__file__).parent / "cases"
SCRATCH = ["policy.restart=scratch"]


def born(name, time, *owners, uid=None, **more):
    references = [{"kind": kind, "name": owner, "uid": its_uid} for kind, owner, its_uid in owners]
    return {"uid": uid or name, "creationTimestamp": at(time), "ownerReferences": references, **more}


def live(name, created, start=None, end=None, owner=("Job", "j", "j"), on="n", restarts=0, **metadata):
    state = {"terminated" if end else "running": {"startedAt": start and at(start), "finishedAt": end and at(end)}}
    status = {"phase": "Succeeded" if end else "Running" if start else "Pending", "startTime": at(created)}
    status["containerStatuses"] = [{"state": state, "restartCount": restarts}] if start else []
    spec = pod(nodeName=on if start else None)["spec"]
    return manifest("v1", "Pod", name, born(name, created, owner, **metadata), spec=spec, status=status)


def evicted(name, created, start, end, **more):
    return live(name, created, start, end, deletionTimestamp=at(end), **more)


def batch(name="j", created="10:00", end=None, pods=1, owners=(), uid=None, **status):
    status = {"startTime": at(created), "completionTime": end and at(end), **status}
    spec = {"parallelism": pods, "template": pod()}
    return manifest("batch/v1", "Job", name, born(name, created, *owners, uid=uid), spec=spec, status=status)


def workload(name="w", created="10:00", owner=("Job", "j", "j"), earlier=0, evictions=1, **times):
    """A time that starts with `-` is that of a condition that is false."""
    conditions = [
        {"type": kind, "status": str(time[0] != "-"), "lastTransitionTime": at(time.lstrip("-"))}
        | {"reason": "WaitForStart" if time[0] == "-" else "Started"}
        for kind, time in times.items()
    ]
    status = {"conditions": conditions}
    if earlier:
        status["accumulatedPastExecutionTimeSeconds"] = earlier * 60
        status["schedulingStats"] = {"evictions": [{"reason": "Preempted", "count": evictions}]}
    spec = {"queueName": "main", "podSets": [{"name": "main", "count": 1, "template": pod()}]}
    return manifest("kueue.x-k8s.io/v1beta2", "Workload", name, born(name, created, owner), spec=spec, status=status)


@pytest.fixture
def dumps(write):
    return lambda *lists: [write(f"{number}.json", listed(*each)) for number, each in enumerate(lists)]


def load(files):
    return lab.load(files, from_="kubernetes-history")


def minutes(files):
    """The first start and the duration of each job."""
    times = {row["job"]: (row.get("recorded_start"), row["duration"]) for row in load(files).jobs.to_dicts()}
    return {job: tuple(cell and cell / 60 for cell in cells) for job, cells in times.items()}


def ends(trace, **options):
    return [end / 60 for end in lab.run(trace, policy="fifo", **options).jobs["end"]]


def warns(files, words):
    return any(words in each for each in load(files).summary["warnings"])


@pytest.mark.parametrize(
    ("pods", "size", "times"),
    [
        pytest.param([("10:00", "10:05", "10:50"), ("10:00", "10:20", "10:50")], 2, (20, 30), id="a-gang-waits"),
        pytest.param([("10:00", "10:00", "10:10"), ("10:00", "10:40", "10:50")], 2, (40, 10), id="never-together"),
        pytest.param([("10:00", "10:00", "10:10"), ("10:10", "10:40", "10:50")], 1, (0, 20), id="one-after-another"),
        pytest.param([("10:00", "10:00", "10:50"), ("10:30", "10:31", "10:50")], 2, (0, 50), id="a-late-helper"),
    ],
)
def test_a_job_runs_when_its_pods_do(dumps, pods, size, times):
    files = dumps([batch(end="10:50", pods=size), *(live(f"p{n}", *each) for n, each in enumerate(pods))])
    assert minutes(files) == {"j": times}
    assert not warns(files, "lack")


@pytest.mark.parametrize(("first_end", "named"), [("10:49", []), ("10:20", ["pods that end well before their job"])])
def test_pods_that_do_not_end_together_are_named(dumps, first_end, named):
    whole = workload(Admitted="10:00", Finished="10:50")
    whole["spec"]["podSets"][0]["count"] = 2
    whole["status"]["reclaimablePods"] = [{"name": "main", "count": 1}]
    files = dumps([whole, live("a", "10:00", "10:00", first_end), live("b", "10:00", "10:00", "10:50")])
    assert [each["name"] for each in load(files).summary["unmodelled"]] == named


def test_a_restarted_container_ran_from_the_start_of_its_pod(dumps):
    assert minutes(dumps([batch(end="10:50"), live("p", "10:00", "10:45", "10:50", restarts=3)])) == {"j": (0, 50)}


def test_without_pods_the_workload_tells_when_they_ran(dumps):
    files = dumps([workload(Admitted="10:05", PodsReady="10:20", Finished="10:50")])
    assert (minutes(files), warns(files, "lack the pods")) == ({"j": (20, 30)}, False)
    files = dumps([workload(Admitted="10:05", Finished="10:50")])
    assert (minutes(files), warns(files, "lack the pods of 1 job")) == ({"j": (5, 45)}, True)


@pytest.mark.parametrize(
    "objects",
    [[workload(Admitted="10:00", PodsReady="-10:00")], [batch(ready=0)], [batch(), live("p", "10:00")]],
    ids=["workload", "job", "pod"],
)
def test_a_job_whose_pods_wait_has_not_started(dumps, objects):
    assert minutes(dumps(objects)) == {"j": (None, None)}


PREEMPTED = workload(earlier=10, Requeued="10:10", Admitted="10:30", Finished="10:50")
LAST_POD = live("last", "10:30", "10:30", "10:50")


@pytest.mark.parametrize(
    ("lists", "duration"),
    [
        pytest.param([[PREEMPTED, evicted("first", "10:00", "10:00", "10:10"), LAST_POD]], 30, id="both-pods"),
        pytest.param(
            [[workload(Admitted="10:00"), live("first", "10:00", "10:00")], [PREEMPTED, LAST_POD]], 30, id="vanished"
        ),
        pytest.param([[workload(Admitted="10:00"), live("first", "10:00", "10:00")], [PREEMPTED]], 30, id="first-pod"),
        pytest.param([[PREEMPTED, LAST_POD]], 20, id="last-pod"),
        pytest.param([[PREEMPTED]], 30, id="no-pod"),
    ],
)
def test_the_policy_says_whether_a_preempted_job_kept_its_work(dumps, tmp_path, lists, duration):
    files = dumps(*lists)
    assert minutes(files) == {"j": (0, duration)}
    lab.load(files, out=(stored := tmp_path / "stored"))
    assert (ends(stored), ends(stored, set=SCRATCH)) == ([30], [20])
    events = lab.run(stored, policy="recorded").events.filter(pl.col("kind").is_in(["start", "stop"]))
    assert (events["time"] / 60).to_list() == [0, 10, 30, 50]


def test_a_job_that_ran_longer_before_than_at_last_did_keep_its_work(dumps):
    files = dumps([workload(earlier=25, Requeued="10:25", Admitted="10:30", Finished="10:50"), LAST_POD])
    assert (minutes(files), ends(files[0], set=SCRATCH)) == ({"j": (0, 45)}, [45])


def test_an_admission_without_a_node_is_no_run(dumps):
    other = live("other", "10:00", "10:00", "10:30", owner=("Job", "k", "k"))
    late = workload(created="10:01", earlier=9, Requeued="10:10", Admitted="10:30", Finished="10:50")
    assert minutes(dumps([node("n", 1), other, late, LAST_POD]))["j"] == (30, 20)
    assert minutes(dumps([node("n", 2), other, late, LAST_POD]))["j"] == (1, 20)


def test_a_job_that_is_deleted_after_a_preemption_did_run(dumps):
    waits = workload(earlier=10, Admitted="-10:10", Requeued="10:10")
    later = workload("later", "11:00", ("Job", "k", "k"))
    assert minutes(dumps([waits], [later]))["j"] == (0, 10)


def test_the_record_frees_what_was_free(dumps):
    objects = [
        node("n", 2),
        *(batch(end="11:00", pods=2), live("a", "10:00", "10:00", "10:05"), live("b", "10:00", "10:00", "11:00")),
        evicted("c", "10:05", "10:05", "10:10", owner=("Job", "victim", "v")),
        live("d", "10:10", "10:10", "10:20", owner=("Job", "urgent", "u")),
        *(live(f"e{n}", f"10:{n}", f"10:{n}", f"10:{n + 1}", owner=("Job", "victim", "v")) for n in range(20, 58, 2)),
    ]
    result = lab.run(*dumps(objects), policy="recorded")
    assert result.violations.filter(pl.col("invariant").is_in(["no-node-overcommit", "no-livelock"])).is_empty()
    assert dict(result.jobs.select("job", pl.col("end") / 60).rows()) == {"j": 60, "victim": 57, "urgent": 20}


def test_a_ray_job_without_its_cluster_is_one_job():
    summary = lab.load(CASES / "rayjob-counted-twice/history.json").summary
    assert (summary["jobs"], summary["gpu_hours"]) == (1, 16)
    result = lab.run(CASES / "rayjob-counted-twice/now.json")
    assert sorted(result.events.filter(kind="start").select("job", "node").rows()) == [
        ("next", "gpu-1"),
        ("rj", "gpu-0"),
    ]


def test_owners_are_joined_at_any_depth_and_of_any_kind(dumps):
    objects = [
        workload(owner=("Experiment", "top", "top"), Admitted="10:00", Finished="10:50"),
        manifest("example.com/v1", "Trial", "middle", born("middle", "10:00", ("Experiment", "top", "top"))),
        batch(end="10:50", owners=[("Trial", "middle", "middle")]),
        live("p", "10:00", "10:10", "10:50"),
    ]
    assert minutes(dumps(objects)) == {"top": (10, 40)}


def test_what_an_app_wrapper_holds_is_counted_once(dumps):
    top = ("AppWrapper", "top", "top")
    objects = [workload(owner=top, Admitted="10:00", Finished="10:50"), batch(end="10:50", owners=[top]), LAST_POD]
    assert minutes(dumps(objects)) == {"top": (30, 20)}


def test_a_job_whose_workload_was_replaced_is_one_job(dumps):
    old, new = workload("old", Finished="10:10"), workload("new", "10:10", Admitted="10:10", Finished="10:50")
    assert minutes(dumps([old, new, LAST_POD])) == {"j": (30, 20)}


def test_a_rerun_under_the_same_name_is_another_job():
    found = lab.load(sorted((CASES / "pods-owner-uid").iterdir()))
    assert (found.jobs["job"].to_list(), found.summary["gpu_hours"]) == (["train", "train#2"], pytest.approx(16))


@pytest.mark.parametrize("with_first_job", [True, False])
def test_the_tags_of_a_rerun_name_the_rerun(dumps, with_first_job):
    tags = {"annotations": {"kueue.x-k8s.io/workload": "w"}}
    first = [workload(Admitted="10:00", Finished="10:10"), live("a", "10:00", "10:01", "10:10", **tags)]
    again = workload(created="11:00", owner=("Job", "j", "again"), Admitted="11:00", Finished="11:30")
    again["metadata"]["uid"] = "w-again"
    second = [again, batch("j", "11:00", "11:30", uid="again")]
    second.append(live("b", "11:00", "11:05", "11:30", owner=("Job", "j", "again"), **tags))
    files = dumps(first + [batch(end="10:10")] * with_first_job, second)
    assert minutes(files) == {"j": (1, 9), "j#2": (65, 25)}


def test_pages_are_one_dump():
    found = lab.load(CASES / "paged/both.json")
    assert found.jobs["duration"].to_list() == [None, 3600]
    assert not any("later dump" in each or "page" in each.split(":")[-1] for each in found.summary["warnings"])
    assert warns(CASES / "paged/page1.json", "metadata.continue")


@pytest.mark.parametrize(("given", "is_whole"), [((2, 0, 1), True), ((0, 2), False), ((0, 1), False)])
def test_a_missing_page_is_told_and_ends_nothing(write, dumps, given, is_whole):
    jobs = [batch(f"j{n}", f"10:0{n}") for n in range(3)]

    def page(number):
        more = {"continue": str(number), "remainingItemCount": 2 - number} if number < 2 else {}
        head = {"kind": "JobList", "apiVersion": "batch/v1", "metadata": {"resourceVersion": "9", **more}}
        return write(f"page-{number}.json", json.dumps(head | {"items": [jobs[number]]}))

    files = [*dumps(jobs[:2]), *map(page, given)]
    assert warns(files, "its next page is missing") != is_whole
    assert load(files).jobs["duration"].is_null().all()


@pytest.mark.parametrize(
    ("policy", "has_base", "unjudged"),
    [("recorded", False, []), ("recorded", True, ["job-backofflimit"]), ("fifo", False, ["job-backofflimit"])],
)
def test_the_record_settles_when_pods_ran_and_not_what_is_missing(write, policy, has_base, unjudged):
    job = batch(end="10:50")
    job["spec"]["backoffLimit"] = 0
    page = {"apiVersion": "v1", "kind": "List", "metadata": {"continue": "more"}, "items": [job, LAST_POD]}
    nodes = write("nodes.json", listed(node()))
    result = lab.check(write("page.json", json.dumps(page)), policy, cluster=nodes, against=[nodes] * has_base)
    assert sorted(each.accept for each in result.verdicts[0].details) == [*unjudged, "missing-page"]


def test_the_history_of_a_live_cluster_breaks_no_invariant(shared):
    history = shared / "cases/live-kueue/snapshot/history"
    assert [each.failures for each in lab.check(history, "recorded").verdicts] == [()]
    started = lab.run(history, policy="recorded").jobs.drop_nulls("start")["job"]
    assert "diffusion" in started and not {"finetune", "vit-eval", "decode-big", "zone-c"} & set(started)


REAL_WAITS = (26.7, 20.9)
"""The means of two real runs of the same submissions."""


@pytest.mark.parametrize("name", ["history-B", "history-B2"])
def test_live_histories_have_their_true_times(shared, tmp_path, name):
    folder = shared / "cases/live-kueue" / name
    files = [folder / "cluster.json", folder / "jobs.json"]
    jobs = lab.load(files).jobs.join(pl.read_csv(folder / "truth.csv"), "job", suffix="_true")
    assert jobs.height == 150
    assert (jobs["duration"] - jobs["run"]).abs().max() <= 1
    error = (pl.col("recorded_start") - pl.col("all_running")).abs()
    assert jobs.filter(error > 2, evictions=0).is_empty()
    assert jobs.select(error.mean()).item() < 3
    lab.load(files, out=(stored := tmp_path / "stored"))
    assert [each.failures for each in lab.check(stored, "recorded").verdicts] == [()]
    replay = lab.run(stored, "kueue", set=[*SCRATCH, "jobs.*.grace=0"]).summary["recorded_waits"]["simulated"]
    assert 0.8 * min(REAL_WAITS) < replay["wait_mean"] < 1.2 * max(REAL_WAITS)
