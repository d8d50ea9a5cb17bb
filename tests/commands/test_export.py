"""`lab export`: the lab reads back the same run, and a cluster gets what it accepts."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml
from polars.testing import assert_frame_equal

import lab
from lab.cli import dispatch
from tests.kueue import random_objects
from tests.support import random_scenarios
from tests.volcano import random_confs

AWKWARD = Path(__file__).with_name("awkward.yaml")
SCENARIOS = max(int(os.environ.get("LAB_TEST_SCENARIOS", 0)) // 100, 5)
HASTY = {"extends": "kueue-fair", "waitForPodsReady": {"timeout": "7.5s"}, "placement": "spread", "restart": "scratch"}
SMALL = "nodes: [{name: a, resources: {gpu: 2}}]\njobs: [{name: j, count: 2, duration: 10, requests: {gpu: 2}}]\n"
LIVELOCK = Path(__file__).with_name("livelock.yaml")
NEVER_RUNS = """
nodes: [{name: a, resources: {gpu: 2}}]
jobs: [{name: j, namespace: team, requests: {gpu: 9}}]
changes: [{at: 5, cancel: j}]
"""
URGENT = """
nodes: [{name: a, resources: {gpu: 2}}]
jobs: [{name: low, requests: {gpu: 2}}, {name: high, submit: 10, priority: 1, requests: {gpu: 2}}]
"""
ROOM_GOES_BACK = """
policy:
  scheduler: volcano
  actions: enqueue, allocate, reclaim
  tiers: [{plugins: [{name: gang, enableReclaimable: false}]}, {plugins: [{name: predicates}, {name: capacity}]}]
nodes: [{name: a, resources: {gpu: 1}}]
queues: [{name: a, deserved: {gpu: 1}}, {name: b, priority: 1}]
jobs: [{name: j, queue: b, grace: 5, requests: {gpu: 1}}, {name: k, queue: a, requests: {gpu: 1}}]
"""
KUBECTL = """#!/bin/sh
echo "$@" >> calls
[ "$(wc -l < calls)" -ne "${FAILING:-0}" ] || exit 7
case $* in
  *customresourcedefinitions) echo "${CRD:-stages.kwok.x-k8s.io}" ;;
  *" pods,"*) printf %s "$PODS" ;;
  *" podgroups."*) printf %s "$PODGROUPS" ;;
  *"apply -f -") cat ;;
  *lab/step=*) if echo "$*" | grep -qE "=(${REFUSED:-none})$"; then echo "$ERROR" >&2; exit 1; fi ;;
esac
"""
each_target = pytest.mark.parametrize("to", ["volcano", "kueue"])


def assert_same(run, original):
    for table in ("events", "jobs"):
        assert_frame_equal(getattr(run, table), getattr(original, table))
    assert run.summary["resolved_policy"] | {"about": None} == original.summary["resolved_policy"] | {"about": None}


def objects(text):
    return list(yaml.safe_load_all(text))


@pytest.mark.sampled(1)
@pytest.mark.parametrize(
    ("maker", "to", "policy"),
    [
        (random_scenarios, "volcano", "volcano"),
        (random_scenarios, "kueue", "kueue"),
        (random_confs, "volcano", random_confs.policy(3)),
        (random_objects, "kueue", HASTY),
        (random_objects, "volcano", "volcano-1.7"),
    ],
)
def test_random_scenarios_come_back_as_the_same_run(tmp_path, write, maker, to, policy):
    maker.write_scenarios(path := tmp_path / "random.jsonl", f"export-{to}", SCENARIOS)
    made = lab.export(path, to, policy, out=tmp_path / "out")["scenarios"]
    starts = 0
    for line, each in zip(path.read_text().splitlines(), made, strict=True):
        assert_same(run := lab.run(each["folder"]), lab.run(write("one.json", line), policy))
        starts += run.events.filter(kind="start").height
    assert starts > SCENARIOS


@each_target
def test_what_kubernetes_cannot_say_comes_back_from_standard_output(to, write, capsys):
    assert dispatch(["export", str(AWKWARD), "--to", to]) == 0
    out, err = capsys.readouterr()
    run = lab.run(write("printed.yaml", out))
    assert_same(run, lab.run(AWKWARD, to))
    assert [each["name"] for each in run.summary["unmodelled"]] == ["a job's `preemptible: false`"] * (to == "kueue")
    assert "a fraction of a GPU or another device is rounded up" in err
    assert "places the pods of a snapshot: '訓練 🚀'" in err


@each_target
def test_a_cluster_gets_valid_names_and_whole_devices(to):
    text = lab.export(AWKWARD, to)["manifests"]
    assert not re.search(r"^[^#]*: [yn]$", text, re.MULTILINE), "Kubernetes reads these as booleans"
    written = objects(text)
    assert all(re.fullmatch(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?", each["metadata"]["name"]) for each in written)
    assert len({each["metadata"]["name"] for each in written if each["kind"].startswith("Job")}) == 6
    (job,) = (each for each in written if "Train_1" in each["metadata"].get("annotations", {}).get("lab/reads", ""))
    pod = job["spec"].get("tasks", [job["spec"]])[0]["template"]["spec"]
    assert pod["containers"][0]["resources"]["limits"] == {"nvidia.com/gpu": "1", "example.com/tpu": "1"}
    (term,) = pod["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"]
    node = next(each for each in written if each["kind"] == "Node")
    assert term["matchExpressions"][0]["values"] == [node["metadata"]["labels"]["nvidia.com/gpu.product"]]


def test_volcanos_webhook_gets_deserved_between_the_other_quotas():
    made = lab.export(AWKWARD, "volcano")
    specs = [each["spec"] for each in objects(made["manifests"]) if each["kind"] == "Queue"][1:3]
    assert [(spec["weight"], spec["deserved"]["nvidia.com/gpu"]) for spec in specs] == [(1, "1"), (65535, "2")]
    assert "on a cluster, Volcano's webhook refuses more `deserved` below a queue than in it: 'Org'" in made["warnings"]


def scenario_of(text):
    """The lines of a printed export's script that follow its functions."""
    return "".join(line[2:] + "\n" for line in text.splitlines() if line.startswith("#|")).split("# The scenario.\n")[1]


def steps(write, scenario, to, policy=None, **flags):
    return scenario_of(lab.export(write("s.yaml", scenario), to, policy, **flags)["manifests"])


@pytest.fixture
def play(write, tmp_path):
    """Runs out/steps.sh against a kubectl whose cluster has KWOK and nothing else, and that fails once if told to."""
    write("bin/sleep", "#!/bin/sh\n").chmod(0o755)
    write("bin/kubectl", KUBECTL).chmod(0o755)

    def play(*arguments, **variables):
        calls = write("calls", "")
        env = {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}", "SETTLE": "1", "PATIENCE": "0"} | variables
        command = ["sh", "out/steps.sh", *arguments]
        done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, calls.read_text().splitlines(), done.stdout + done.stderr

    return play


@each_target
def test_the_steps_apply_each_object_once_and_in_order(to):
    text = lab.export(AWKWARD, to)["manifests"]
    applied = re.findall(r"^apply(?:_in_vain)? (\d+)", script := scenario_of(text), re.MULTILINE)
    cancelled_early = [each for each in objects(text) if each["metadata"]["labels"]["lab/step"] not in applied]
    assert applied == sorted(set(applied), key=int)
    assert [each["metadata"]["annotations"]["lab/at"] for each in cancelled_early] == ["9"]
    assert re.search(r"at 7 \d\n(hold\n)?.*delete node gpu-box-0.*\n.*delete pods.*\napply", script)


@each_target
def test_the_steps_stop_at_the_first_kubectl_that_fails(to, write, tmp_path, play):
    lab.export(write("s.yaml", NEVER_RUNS), to, out=tmp_path / "out")
    status, calls, said = play("mine")
    assert (status, said.splitlines()[-1]) == (0, "The cluster did what the lab expects. Checks passed: 2.")
    assert all(each.startswith("--context mine ") for each in calls)
    for count in range(1, len(calls) + 1):
        status, made, said = play("mine", FAILING=str(count))
        assert (status, made, "stopped: this failed: kubectl" in said) == (2, calls[:count], True)


@pytest.mark.parametrize(
    ("arguments", "variables", "words"),
    [
        ((), {}, "name the kubectl context"),
        (("",), {}, "name the kubectl context"),
        (("mine",), {"SETTLE": "0"}, "SETTLE is 1 or more"),
        (("mine",), {"PATIENCE": "1m"}, "are whole seconds"),
        (("mine",), {"MANIFESTS": "lost.yaml"}, "there is no file lost.yaml"),
        (("mine",), {"CRD": "other", "DISPOSABLE": "1"}, "lacks KWOK's Stages"),
        (("mine",), {"PODS": "Pod train default"}, "is in use: it has the Pod train"),
    ],
)
def test_the_steps_change_nothing_unless_all_is_in_order(write, tmp_path, play, arguments, variables, words):
    lab.export(write("s.yaml", NEVER_RUNS), "kueue", out=tmp_path / "out")
    status, calls, said = play(*arguments, **variables)
    assert (status, words in said) == (2, True)
    assert all(each.startswith("--context mine get ") for each in calls)


def test_a_cluster_in_use_may_be_given_up(write, tmp_path, play):
    lab.export(write("s.yaml", NEVER_RUNS), "kueue", out=tmp_path / "out")
    assert play("mine", PODS="Pod train default", DISPOSABLE="1")[0] == 0


@pytest.mark.parametrize(("error", "status"), [("", 1), ("admission webhook denied the request", 0), ("timeout", 2)])
def test_a_job_that_the_webhook_refuses(write, tmp_path, play, error, status):
    lab.export(write("s.yaml", "queues: [{name: default, state: closed}]\n" + SMALL), "volcano", out=tmp_path / "out")
    refused = re.findall(r"^apply_in_vain (\d+) ", (tmp_path / "out/steps.sh").read_text(), re.MULTILINE)
    assert play("mine", **{"REFUSED": "|".join(refused), "ERROR": error} if error else {})[0] == status


def test_the_users_text_stays_text(write, tmp_path, play):
    text = "a'\"; touch x; $(touch x) `touch x` \\\ntouch x\x1b[2J"
    scenario = {"name": text, "about": text, "nodes": [{"name": "a", "resources": {"gpu": 1}}]}
    scenario["jobs"] = [{"name": text.replace("\n", " ").replace("\x1b", ""), "requests": {"gpu": 1}}]
    policy = {"scheduler": "volcano", "actions": "enqueue", "tiers": [{"plugins": [{"name": "gang"}]}]}
    lab.export(write("s.json", json.dumps(scenario)), "volcano", policy, out=tmp_path / "out")
    job = re.search(r"^expect (\S+) ", (tmp_path / "out/steps.sh").read_text(), re.MULTILINE)[1]
    status, _, said = play("mine", PODGROUPS=f"{job} Inqueue")
    assert (status, "$(touch x) `touch x`" in said, (tmp_path / "x").exists()) == (0, True, False)
    assert "\x1b" not in (tmp_path / "out/steps.sh").read_text()


def test_the_steps_end_jobs_when_the_lab_does_and_say_what_to_see(write):
    first, second = steps(write, SMALL, "volcano", set="jobs.j-1.duration=0").split("\nat ")[1:]
    assert re.search(r"release\nexpect j-0 running=1 admitted=yes evicted=no\nexpect j-1 running=0 .*\ncheck\n", first)
    assert re.match(r"10 0\nhold\nkubectl delete -n default jobs.batch.volcano.sh j-0 ", second)
    assert re.search(r"# Job j-1\nkubectl delete .* j-0 ", steps(write, SMALL, "volcano", set="jobs.j-0.duration=0"))


def test_kueue_gets_the_jobs_of_an_instant_in_the_scenarios_order(write):
    assert re.search(r"# Job j-0\npause\napply \d+  # Job j-1\nexpect j-0 running=1 ", steps(write, SMALL, "kueue"))


def test_kueue_gets_them_in_another_order_if_only_that_gives_the_finding():
    made = lab.export(LIVELOCK, "kueue")
    script = scenario_of(made["manifests"])
    assert (re.findall(r"# Job (.*)", script), made["warnings"]) == (["job-1", "job-0"], [])
    assert re.search(r"expect job-1 running=any admitted=any evicted=repeatedly\ncheck_livelock", script)
    assert "no-livelock" not in lab.run(LIVELOCK, set="jobs.job-1.submit=1").violations["invariant"]


def test_an_instant_that_no_order_repeats_is_named(write):
    """Freed quota goes to the job that comes in that instant in the lab, and to the one that waits on a cluster."""
    scenario = SMALL.removesuffix("]\n") + ", {name: k, submit: 10, requests: {gpu: 1}}]"
    made = lab.export(write("s.yaml", scenario), "kueue")
    assert lab.run(write("s.yaml", scenario), "kueue").jobs["start"].to_list() == [0, None, 10]
    assert "no order that was tried runs the same jobs" in made["warnings"][0]
    assert "expect j-1 running=1 " in scenario_of(made["manifests"])


def test_the_steps_wait_for_a_grace(write):
    made = lab.export(write("s.yaml", URGENT), "kueue", set="policy.grace=4.5")
    assert re.search(r"# Job high\npause .*\n\nat 14.5 5\n(expect .*\n){2}check\n", scenario_of(made["manifests"]))
    jobs = [each for each in objects(made["manifests"]) if each["kind"] == "Job"]
    assert [each["spec"]["template"]["spec"]["terminationGracePeriodSeconds"] for each in jobs] == [5, 5]
    assert_same(
        lab.run(write("m.yaml", made["manifests"])), lab.run(write("s.yaml", URGENT), "kueue", set="policy.grace=4.5")
    )
    long = steps(write, URGENT, "kueue", set="jobs.low.grace=90")
    assert re.search(r"expect high running=0 admitted=yes .*\n.*evicted=yes.*\ncheck\n(say.*\n)*\nat 100 90\n", long)


def test_a_grace_that_has_not_begun_skips_no_check(write):
    assert re.findall(r"^(check|pause)", steps(write, URGENT, "kueue", set="policy.grace=5"), re.MULTILINE) == [
        *("check", "pause", "check")
    ]


def test_a_livelock_that_takes_time_is_checked_once(write):
    script = steps(write, ROOM_GOES_BACK, "volcano")
    assert re.findall(r"^(?:at|check|pause).*", script, re.MULTILINE) == ["at 0 0", "check_livelock 20"]


@pytest.mark.parametrize("more", ["", ", {at: 400, cancel: low}"])
def test_the_steps_wait_for_a_timer(write, more):
    scenario = URGENT + f"changes: [{{at: 100, node: a, set: {{ready: false}}}}{more}]"
    text = lab.export(write("s.yaml", scenario), "kueue")["manifests"]
    assert re.search(r"\nat 400 300\n(.*\n){0,2}expect high running=0 ", scenario_of(text))
    stage, node = ([each for each in objects(text) if each["kind"] == kind][-1] for kind in ("Stage", "Node"))
    assert stage["spec"]["selector"]["matchAnnotations"].items() <= node["metadata"]["annotations"].items()


def test_a_scenario_without_nodes_gets_some_that_the_lab_does_not_read(write):
    jobs = "jobs: [{name: j, replicas: 200, node_selector: {zone: b}, host_ports: [80], requests: {gpu: 8}}]"
    text = lab.export(write("s.yaml", jobs), "kueue")["manifests"]
    (node,) = (each for each in objects(text) if each["kind"] == "Node")
    assert node["status"]["allocatable"] == {"nvidia.com/gpu": "3200", "pods": "400"}
    assert node["metadata"]["labels"]["zone"] == "b"
    assert_same(lab.run(write("m.yaml", text)), lab.run(write("s.yaml", jobs), "kueue"))


def test_kueues_gates_and_admission_checks_are_written(write):
    check = "{apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: c}, spec: {controllerName: x}}"
    gates = {"PrioritizePreemptorWorkloads": True}
    made = lab.export(
        write("s.yaml", f"{SMALL}manifests: [{check}]"), "kueue", {"extends": "kueue", "featureGates": gates}
    )
    (config,) = (each["data"] for each in objects(made["manifests"]) if each["kind"] == "ConfigMap")
    assert yaml.safe_load(*config.values())["featureGates"] == gates
    assert made["warnings"] == ["on a cluster, an admission check needs its controller: 'c'"]


def test_the_steps_name_the_broken_invariant():
    assert "no-false-rejection is broken" in lab.export("guarantee-raised", "volcano")["manifests"]
    assert "no-false-rejection is broken" not in lab.export("guarantee-raised", "volcano", "volcano")["manifests"]


def test_the_lab_reads_the_manifests_and_not_a_copy_of_the_scenario(write):
    text = lab.export(write("s.yaml", SMALL), "volcano")["manifests"]
    larger = text.replace('allocatable:\n    nvidia.com/gpu: "2"', 'allocatable:\n    nvidia.com/gpu: "4"')
    assert [lab.run(write("m.yaml", each)).jobs["start"].to_list() for each in (text, larger)] == [[0, 10], [0, 0]]


@pytest.mark.parametrize(
    ("to", "policy", "settings"),
    [
        ("volcano", "volcano-1.9", ["policy.switches.admit_dims=asked", "queues.a.weight=3", "load=2"]),
        ("kueue", "kueue", ["policy.waitForPodsReady.enable=false", "policy.speedup.serial=0.1"]),
    ],
)
def test_the_policy_and_the_settings_are_carried(tmp_path, to, policy, settings):
    made = lab.export("guarantee-raised", to, policy, set=settings, out=tmp_path / "out")
    assert_same(run := lab.run(tmp_path / "out"), lab.run("guarantee-raised", policy, set=settings))
    assert not any("featureGates" in each["name"] for each in run.summary["unmodelled"])
    assert any("keys of the policy have no counterpart" in each for each in made["warnings"])


@each_target
def test_a_table_of_jobs_without_nodes(to, write):
    jobs = write("jobs.csv", "job,submit,duration,gpu\na,0,10,8\nb,1,10,8\n")
    assert_same(lab.run(write("m.yaml", lab.export(jobs, to)["manifests"])), lab.run(jobs, to))


def test_another_schedulers_policy_is_replaced_unless_it_was_asked_for():
    assert "its policy 'volcano-1.5' is not Kueue" in lab.export("guarantee-raised", "kueue")["warnings"][0]
    with pytest.raises(lab.InputError, match="--to kueue: the policy 'fifo' is not Kueue"):
        lab.export("guarantee-raised", "kueue", "fifo")


def test_several_scenarios(write, tmp_path):
    path = write("s.yaml", "---\n".join(f"name: {name}\n{SMALL}" for name in ("one", "../up", "twin", "twin")))
    with pytest.raises(lab.InputError, match="4 scenarios; add --out DIR for all, or --name"):
        lab.export(path, "kueue")
    with pytest.raises(lab.InputError, match="no scenario 'on'; did you mean 'one'"):
        lab.export(path, "kueue", name="on")
    assert [each["name"] for each in lab.export(path, "kueue", name="one")["scenarios"]] == ["one"]
    for force in (False, True):
        lab.export(path, "kueue", out=tmp_path / "out", force=force)
    assert len(list(tmp_path.glob("out/*/manifests.yaml"))) == lab.check(tmp_path / "out").summary["passed"] == 4


def test_nothing_is_overwritten_unasked_or_written_in_part(write, tmp_path):
    mine = write("out/manifests.yaml", SMALL)
    with pytest.raises(lab.InputError, match="is not empty"):
        lab.export("guarantee-raised", "volcano", out=mine.parent)
    with pytest.raises(lab.InputError, match="is an input"):
        lab.export(mine, "volcano", out=mine.parent, force=True)
    too_large = write("s.yaml", f"{SMALL}---\n{SMALL.replace('count: 2', 'count: 10001')}")
    with pytest.raises(lab.InputError, match="10,001 tasks are above an export's limit"):
        lab.export(too_large, "volcano", out=tmp_path / "new")
    assert (mine.read_text(), sorted(each.name for each in tmp_path.iterdir())) == (SMALL, ["out", "s.yaml"])


def annotated(write, metadata=None, **annotations):
    node, job = objects(lab.export(write("s.yaml", SMALL), "volcano")["manifests"])[-3:-1]
    job["metadata"] |= {"annotations": {f"lab/{key}": each for key, each in annotations.items()}, **(metadata or {})}
    return write("m.json", json.dumps([node, job]))


def test_annotations_written_by_hand(write):
    run = lab.run(annotated(write, at="1m", duration="2h", durtion="1", **{"deleted-at": "1h"}))
    assert run.jobs.select("submit", "end", "outcome").rows() == [(60, 3600, "cancelled")]
    assert any("'lab/durtion' of a Job; did you mean 'lab/duration'?" in each for each in run.summary["warnings"])


def test_inherited_annotations_are_not_read(write):
    path = annotated(write, {"ownerReferences": [{"kind": "CronJob", "name": "c"}]}, at="5", reads='{"/none": 1}')
    assert lab.run(path).jobs["submit"].item() == 0


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("at", "soon", "'soon' is not a time"),
        ("deleted-at", '{"x": 1}', "'x' is not a number"),
        ("tasks", "[{}, {}]", "this lists 2 tasks, and the job has 1"),
        ("tasks", '[{"models": "a"}]', "did you mean 'gpu_models'"),
        ("placed", '{"b": 1}', "there is no node 'b'"),
        ("reads", "{", "not valid JSON"),
        ("reads", '{"/spec/tasks/1/name": "x"}', "the object has nothing at '/spec/tasks/1/name'"),
        ("reads", '{"/metadata": null}', "this is required"),
        ("reads", '{"/spec/tasks": 1}', "write a list here"),
    ],
)
def test_bad_annotations(write, key, value, words):
    with pytest.raises(lab.InputError, match=rf"m\.json:1: .*{re.escape(words)}"):
        lab.run(annotated(write, **{key: value}))
