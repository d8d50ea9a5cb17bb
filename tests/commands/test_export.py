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


@each_target
def test_the_steps_apply_each_object_once_and_in_order(to, write, tmp_path):
    """Against a kubectl that only says what it was asked."""
    for name, body in {"kubectl": 'echo "$@"', "sleep": ""}.items():
        write(f"bin/{name}", f"#!/bin/sh\n{body}\n").chmod(0o755)
    text = lab.export(AWKWARD, to)["manifests"]
    script = write("steps.sh", "".join(line[2:] + "\n" for line in text.splitlines() if line.startswith("#|")))
    path = {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}
    done = subprocess.run(["sh", script, "mine"], env=path, capture_output=True, text=True, check=True)
    steps = re.findall(r"^--context mine apply .* lab/step=(\d+)$", done.stdout, re.MULTILINE)
    cancelled_early = [each for each in objects(text) if each["metadata"]["labels"]["lab/step"] not in steps]
    assert (done.stderr, steps) == ("", sorted(set(steps), key=int))
    assert [each["metadata"]["annotations"]["lab/at"] for each in cancelled_early] == ["9"]
    assert re.search(r"== at 7 s\n(.*scale.*\n)?.*delete node gpu-box-0.*\n.*delete pods.*\n.*apply", done.stdout)


@each_target
def test_the_steps_stop_at_the_first_kubectl_that_fails(to, write, tmp_path):
    write("bin/sleep", "#!/bin/sh\n").chmod(0o755)
    write("bin/kubectl", '#!/bin/sh\necho "$@" >> calls\n[ $(wc -l < calls) -ne "$FAILING" ] || exit 7\n').chmod(0o755)
    local = {"apiVersion": "kueue.x-k8s.io/v1beta2", "kind": "LocalQueue", "spec": {"clusterQueue": "q"}}
    shared = {**local, "kind": "ClusterQueue", "metadata": {"name": "q"}, "spec": {"namespaceSelector": {}}}
    objects = [shared, local | {"metadata": {"name": "q", "namespace": "team"}}]
    cluster = [write("queues.yaml", yaml.safe_dump_all(objects))] if to == "kueue" else []
    lab.export(write("s.yaml", SMALL), to, cluster=cluster, out=tmp_path / "out")

    def played(failing):
        calls = write("calls", "")
        env = {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}", "FAILING": str(failing)}
        done = subprocess.run(["sh", "out/steps.sh", "mine"], env=env, cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, calls.read_text().splitlines(), done.stderr

    status, calls, _ = played(0)
    assert (status, "--context mine apply -f -" in calls) == (0, to == "kueue")
    for count, last in enumerate(calls, 1):
        said = f"stopped, because this failed: kubectl {last.removeprefix('--context mine ')}\n"
        assert played(count) == (7, calls[:count], said)


def test_the_steps_end_jobs_when_the_lab_does_and_say_what_to_see(write, tmp_path):
    lab.export(write("s.yaml", SMALL), "volcano", set="jobs.j-1.duration=0", out=tmp_path / "out")
    first, second = (tmp_path / "out/steps.sh").read_text().split("\nat ")[1:]
    assert re.search(r"'j-0 runs 1 pod' \\\n  'j-1 (is admitted, and )?waits", first)
    assert re.match(r"10\nkubectl delete -n default jobs.batch.volcano.sh j-0 ", second)
    lab.export(write("s.yaml", SMALL), "volcano", set="jobs.j-0.duration=0", out=tmp_path / "out", force=True)
    assert re.search(r"# Job j-1\nkubectl delete .* j-0 ", (tmp_path / "out/steps.sh").read_text())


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
