"""Folders, kustomize and Helm, and input that is not read though it looks meant."""

import io
import sys
from pathlib import Path

import pytest

import lab
from tests.gate.manifests import GPU, JOBS, VOLCANO, cluster_queue, deployment, flavor, node, of, queue, text

CUT = 3590
"""The wait of the second job of `b`, if its quota of 4 is read."""
PATCH = of(VOLCANO, "Queue", "b", spec={"capability": {GPU: 4}})


@pytest.fixture(autouse=True)
def _jobs(tmp_path, monkeypatch, write):
    monkeypatch.chdir(tmp_path)
    write("jobs.csv", JOBS)
    write("nodes.yaml", text(node()))


@pytest.fixture
def overlays(write):
    write("deploy/base/kustomization.yaml", "resources: [queues.yaml]")
    write("deploy/base/queues.yaml", text(queue("a"), queue("b")))
    write("deploy/prod/kustomization.yaml", "resources: [../base]\npatches: [{path: cut.yaml}]")
    write("deploy/prod/cut.yaml", text(PATCH))


def longest_wait(*cluster):
    return lab.run("jobs.csv", cluster=["nodes.yaml", *cluster]).jobs["wait"].max()


def test_a_folder_is_read_to_any_depth(write):
    write("deploy/teams/a/queue.yaml", text(queue("a")))
    write("deploy/teams/a/jobs.csv", JOBS)
    write("deploy/teams/a/queues.csv", "name\na\n")
    write("deploy/teams/b/gpu/queue.json", text(queue("b", 4)))
    write("deploy/README.md", "capability: see volcano.sh")
    write("deploy/.git/queue.yaml", text(queue("a")))
    write("deploy/ci/settings.yaml", "retries: !env RETRIES\n")
    Path("deploy/teams/loop").symlink_to("..")
    assert longest_wait("deploy") == CUT
    assert lab.check("jobs.csv", cluster=["nodes.yaml", "deploy"]).warnings == ()


def test_manifests_with_jobs_are_one_trace_unless_each_folder_is_a_cluster(write):
    job = of("batch/v1", "Job", "j", spec={"template": deployment()["spec"]["template"]})
    write("one/jobs/j.yaml", text(job))
    write("one/cluster/nodes.yaml", text(node()))
    for name in ("first", "second"):
        write(f"two/{name}/all.yaml", text(node(), job))
    assert lab.check(["one", "two"]).results.select("name", "ok").rows() == [
        ("one", True),
        ("first", True),
        ("second", True),
    ]


@pytest.mark.parametrize("name", ["deploy/prod", "deploy/prod/kustomization.yaml", "deploy"])
def test_an_overlay_is_rendered(overlays, kubectl, name):
    assert longest_wait(name) == CUT


def test_a_patch_is_annotated_and_changes_the_digest(overlays, kubectl, gate):
    result = gate("jobs.csv --cluster nodes.yaml --cluster deploy/prod --against deploy/base")
    assert {(each["file"], each["line"]) for each in result["results"][0]["details"]} == {("deploy/prod/cut.yaml", 7)}
    before = lab.run("jobs.csv", cluster="deploy/prod").summary["input_digest"]
    Path("deploy/base/queues.yaml").write_text(text(queue("a", 12), queue("b")))
    assert lab.run("jobs.csv", cluster="deploy/prod").summary["input_digest"] != before


def test_lint_renders_an_overlay(overlays, kubectl, write):
    assert lab.lint("deploy/prod").ok
    write("deploy/prod/cut.yaml", text(PATCH | {"spec": {"guarantee": {"resource": {GPU: 12}}}}))
    assert not lab.lint("deploy/prod").ok


def test_kustomize_stands_in_for_kubectl_and_one_is_needed(overlays, call, write, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    status, _, errors = call("check", "jobs.csv", "--cluster", "deploy/prod")
    assert (status, "takes kubectl or kustomize, and neither is on the PATH" in errors) == (2, True)
    write("bin/kustomize", f"#!/bin/sh\ntest $1 = build && echo '{text(queue('a'), PATCH)}'").chmod(0o755)
    assert longest_wait("deploy/prod") == CUT


def test_a_kustomization_that_fails_quotes_nothing(overlays, kubectl, call, write):
    write("deploy/base/queues.yaml", "kind: Secret\nstringData: {password: hunter2}")
    status, _, errors = call("run", "jobs.csv", "--cluster", "deploy/prod")
    assert (status, "`kubectl kustomize deploy/prod` fails" in errors, "hunter2" in errors) == (2, True, False)


@pytest.mark.parametrize("head", ["", "Pulled: registry.example/chart:1\nDigest: sha256:00\n"])
def test_helms_output_is_read_from_a_pipe(monkeypatch, gate, write, head):
    sources = "".join(f"---\n# Source: c/templates/{name}.yaml\n{own}" for name, own in (("a", ""), ("b", text(PATCH))))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(f"{head}{sources}---\n{text(queue('a'))}".encode())))
    write("old.yaml", text(queue("a"), queue("b")))
    result = gate("jobs.csv --cluster nodes.yaml --cluster - --against old.yaml")
    assert (len(result["failures"]), result["changed"]) == (2, [(f"Queue.b.spec.capability.{GPU}", "8", "4")])


@pytest.mark.parametrize("name", ["charts", "charts/gpu", "charts/gpu/templates/queue.yaml", "loose.yaml"])
def test_an_unrendered_chart_is_refused(call, write, name):
    write("charts/gpu/Chart.yaml", "apiVersion: v2\nname: gpu\n")
    for file in ("charts/gpu/templates/queue.yaml", "loose.yaml"):
        write(file, f"apiVersion: {VOLCANO}\nkind: Queue\nmetadata:\n  name: {{{{ .Values.name }}}}\n")
    status, _, errors = call("check", "jobs.csv", "--cluster", name)
    assert (status, f"`helm template {'CHART' if name == 'loose.yaml' else 'charts/gpu'} |" in errors) == (2, True)


@pytest.mark.parametrize("name", ["Nodes.csv", "prod-nodes.csv", "machines.tsv"])
def test_nodes_are_known_by_their_columns(write, name):
    assert lab.run("jobs.csv", cluster=write(name, "name,count,gpu,cpu\nn,1,8,8\n")).jobs["wait"].max() == CUT


def misspelt_quota():
    wrong = cluster_queue("b")
    wrong["spec"]["resourceGroups"][0]["flavors"][0]["resources"][0]["borowingLimit"] = 0
    return text(flavor(), cluster_queue("a"), wrong)


MEANT = {
    "queue-capabilty": ("q.yaml", text(queue("a"), of(VOLCANO, "Queue", "b", spec={"capabilty": {GPU: 4}}))),
    "queue-capability": ("q.yaml", text(queue("a"), of(VOLCANO, "Queue", "b", capability={GPU: 4}))),
    "queue-quota": ("q.yaml", text(queue("a"), of(VOLCANO, "Queue", "b", spec={"quota": {GPU: 4}}))),
    "quota-borowinglimit": ("q.yaml", misspelt_quota()),
    "qeue": ("q.yaml", text(of(VOLCANO, "Qeue", "b"))),
    "queue-of-scheduling.volcano.io": ("q.yaml", text(of("scheduling.volcano.io/v1beta1", "Queue", "b"))),
    "quota-of-nvidia.com/gpus": ("q.yaml", "queues: [{name: a}, {name: b, capability: {nvidia.com/gpus: 4}}]"),
    "misspelt-queue": ("q.yaml", "queues: [{name: a}, {name: B, capability: {gpu: 4}}]"),
    "queues-column-capabilty-gpu": ("queues.csv", "name,capabilty:gpu\na,8\nb,4\n"),
    "file-teams/quotas.xlsx": ("teams/quotas.xlsx", "PK"),
    "file-queues.yaml.j2": ("queues.yaml.j2", "capability: {{ gpus }}"),
}


@pytest.mark.sampled(3)
@pytest.mark.parametrize("name", MEANT)
def test_no_command_goes_on_without_what_looks_meant(call, gate, write, name):
    write(f"deploy/{MEANT[name][0]}", MEANT[name][1])
    Path("nodes.yaml").rename("deploy/nodes.yaml")
    assert name in gate("jobs.csv --cluster deploy")["accept"]
    for command in (["run"], ["compare", "--vary=load=1,2"], ["sweep", "--vary=load=1,2", "--out=swept"]):
        status, out, errors = call(*command, "jobs.csv", "--cluster=deploy")
        assert (status, out, errors.endswith(f"--accept {name}\n")) == (2, "", True), errors
        status, out, _ = call(*command, "jobs.csv", "--cluster=deploy", "--accept", name)
        assert (status, "The real cluster may differ" in out) == (0, True)


def test_a_policy_in_the_folder_has_to_be_named(gate, write):
    write("deploy/policy.yaml", "extends: easy")
    write("deploy/queues.yaml", text(queue("a"), queue("b")))
    words = "jobs.csv --cluster nodes.yaml --cluster deploy"
    assert gate(words)["accept"] == ["file-policy.yaml"]
    assert gate(words, "-p", "deploy/policy.yaml")["passed"] == 1


def test_a_column_that_cannot_matter_fails_nothing(gate, write):
    write("jobs.csv", "submit,duration,gpu,comment\n0,1,1,hello\n")
    assert gate("jobs.csv --cluster nodes.yaml")["passed"] == 1


def test_every_conclusion_says_what_was_not_modelled(call, write):
    write("nodes.yaml", text(node(metadata={"annotations": {"volcano.sh/other": "1"}})))
    said, words = "these were not modelled: annotation", ["jobs.csv", "--cluster=nodes.yaml"]
    assert said in call("run", *words, "--report=run.md")[1]
    assert said in lab.compare("jobs.csv", ["fifo", "sjf"], cluster="nodes.yaml", report="compare.md").conclusion
    assert said in call("sweep", *words, "--vary=load=1,2", "--out=swept")[1]
    for report in ("run.md", "compare.md", "swept/report.md"):
        assert said in Path(report).read_text().split("\n##")[1]
