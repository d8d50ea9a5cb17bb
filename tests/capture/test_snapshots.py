"""`lab capture` without --watch, through a stand-in for kubectl."""

import json
from pathlib import Path

import pytest
import yaml

import lab
from lab.formats.capture.configurations import USUAL
from lab.formats.capture.json_stream import NotJsonError, objects_in
from lab.formats.capture.resources import CONFIG_MAPS, LISTED
from tests.support.manifests import listed, queue
from tests.support.manual import ROOT
from tests.support.stand_in_kubectl import KUEUE, PRIVATE, answers, pod_spec, served, small_cluster

WORKLOADS = "workloads.kueue.x-k8s.io"


def test_it_gives_the_answers_of_a_dump_and_keeps_nothing_private(kubectl, write):
    taken = lab.capture("now")
    assert (taken["kubernetes"], taken["objects"]["pods"], taken["warnings"]) == ("v1.34.3", 2, [])
    assert taken["schedulers"] == [
        {"name": "kueue", "version": "0.19.2", "configuration": "kueue-system/kueue-manager-config"}
    ]
    assert answers("now") == answers(write("dump.json", listed(*small_cluster())))
    assert PRIVATE not in Path("now/snapshot.json").read_text()
    assert lab.run("now").summary["unmodelled"] == []


@pytest.mark.parametrize("dump", ["full.json", "full-v1beta1.json"])
def test_a_live_cluster_gives_the_answers_of_its_dump(kubectl, shared, write, dump):
    folder = shared / "cases/live-kueue/snapshot"
    objects = [*json.loads((folder / dump).read_text())["items"], yaml.safe_load((folder / "config.yaml").read_text())]
    # Without these, only the dump would be told what it lacks: a capture knows that it has asked for them.
    objects.append({"apiVersion": KUEUE, "kind": "Cohort", "metadata": {"name": "research"}})
    if dump != "full.json":
        full = json.loads((folder / "full.json").read_text())["items"]
        objects += [each for each in full if each["kind"] == "Namespace"]
    kubectl.serve(objects)
    lab.capture("now")
    whole = write("dump.json", listed(*objects))
    assert answers("now") == answers(whole)
    ours, theirs = lab.run("now"), lab.run(whole)
    assert ours.jobs.sort("job").equals(theirs.jobs.sort("job"))
    assert all(ours.summary[key] == theirs.summary[key] for key in ("resolved_policy", "unmodelled", "warnings"))


def test_it_only_reads_what_is_installed_and_one_config_map(kubectl):
    lab.capture("now", context="prod")
    assert {call.split()[0] for call in kubectl.calls} == {"version", "api-resources", "get"}
    assert all(call.endswith(" --context prod") for call in kubectl.calls)
    gets = [call.split()[1:3] for call in kubectl.calls if call.startswith("get")]
    assert [each for each in gets if each[1] != "-A"] == [["configmaps", "kueue-manager-config"]]
    assert {name for name, _ in gets} == set(kubectl.names) - {"secrets"}


def test_a_cluster_where_nothing_runs_is_a_snapshot_too(kubectl):
    kubectl.serve([each for each in small_cluster() if each["kind"] != "Pod"])
    lab.capture("now")
    assert answers("now") == answers("now", from_="kubernetes-snapshot") != answers("now", from_="kubernetes-history")


def test_volcanos_version_and_configuration_become_the_policy(kubectl):
    spec = pod_spec({}, "volcanosh/vc-scheduler:v1.9.0", volumes=[{"configMap": {"name": "mine-scheduler-configmap"}}])
    spec["containers"][0]["args"] += ["--node-selector", "pool:a"]
    conf = {"volcano-scheduler.conf": "actions: allocate\ntiers: [{plugins: [{name: gang}]}]\n"}
    kubectl.names = {"pods": None}
    kubectl.serve(
        [
            served("apps/v1", "Deployment", "scheduler", "batch", spec={"template": {"spec": spec}}),
            served("v1", "ConfigMap", "mine-scheduler-configmap", "batch", data=conf),
            queue("default"),
            *(each for each in small_cluster() if each["kind"] in ("Node", "Job")),
        ]
    )
    lab.capture("now")
    summary = lab.run("now").summary
    assert (summary["resolved_policy"]["version"], "allocate" in str(summary["resolved_policy"])) == ("1.9", True)
    assert "--node-selector" in str(summary["unmodelled"])
    assert PRIVATE not in Path("now/snapshot.json").read_text()


def test_a_configuration_that_is_not_found_is_a_warning(kubectl):
    (kubectl.folder / "configmaps.kueue-system.kueue-manager-config.out").unlink()
    assert "is not in kueue-system/kueue-manager-config" in lab.capture("now")["warnings"][0]


@pytest.mark.parametrize(
    ("refused", "rule"),
    [
        (WORKLOADS, {"apiGroups": ["kueue.x-k8s.io"], "resources": ["workloads"], "verbs": ["list", "watch"]}),
        (
            "configmaps.kueue-system.kueue-manager-config",
            {
                "apiGroups": [""],
                "resources": ["configmaps"],
                "resourceNames": ["kueue-manager-config"],
                "verbs": ["get"],
            },
        ),
    ],
)
def test_what_is_refused_is_named_with_its_rule_and_stays_a_caveat(kubectl, call, refused, rule):
    kubectl.forbid(refused)
    status, out, err = call("capture", "--out", "now", "--format", "json")
    [found] = json.loads(out)["refused"]
    assert (status, yaml.safe_load(found["rule"]), found["rule"] in err) == (0, rule, True)
    lab.load("now", out="tables")
    for trace in ("now", "tables"):
        status, out, _ = call("check", trace)
        assert (status, f"cannot judge: the lab does not model the unread {found['resource']}" in out) == (1, True)


def test_a_group_that_is_down_matters_only_if_the_lab_reads_it(kubectl):
    said = "error: unable to retrieve the complete list of server APIs: {}/v1beta1: stale GroupVersion discovery"
    kubectl.fail("api-resources", said.format("metrics.k8s.io"), "\n".join(kubectl.names))
    assert lab.capture("now")["objects"][WORKLOADS] == 2
    kubectl.fail("api-resources", said.format("kueue.x-k8s.io"), "pods\n")
    with pytest.raises(lab.InputError, match=r"kueue\.x-k8s\.io/v1beta1: stale"):
        lab.capture("later")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (
            lambda it: it.fail("api-resources", "The connection was refused"),
            "-o name` fails: The connection was refused",
        ),
        (lambda it: it.fail("pods", "error: unexpected EOF", '{"items": [{"kind"'), "fails: error: unexpected EOF"),
        (lambda it: it.answer("pods", '{"items": ['), "`kubectl get pods -A -o json` printed no whole JSON"),
        (lambda it: it.answer("pods", ""), "printed no whole JSON"),
        (lambda it: it.answer("pods", '{"kind": "Status"}'), "answers with a 'Status' when asked for pods"),
        (lambda it: it.answer("api-resources", "hello"), "names no kind that the lab reads"),
        (lambda it: [it.forbid(name) for name in it.names], "may list none of the kinds"),
    ],
)
def test_a_failure_leaves_nothing_and_replaces_nothing(kubectl, call, spoil, message):
    lab.capture("old")
    before = Path("old/snapshot.json").read_bytes()
    spoil(kubectl)
    for folder in ("old", "new"):
        status, out, err = call("capture", "--out", folder, "--force")
        assert (status, out, message in err, err.count("\n")) == (2, "", True, 1), err
    assert (list(map(str, Path().rglob("*"))), Path("old/snapshot.json").read_bytes()) == (
        ["old", "old/snapshot.json"],
        before,
    )


def test_force_replaces_only_a_snapshot(kubectl, call):
    lab.capture("now")
    assert "is not empty" in call("capture", "--out", "now")[2]
    assert call("capture", "--out", "now", "--force")[0] == 0
    assert "holds a snapshot" in call("capture", "--out", "now", "--force", "--watch")[2]
    Path("now/snapshot.json").write_text(listed(*small_cluster()))
    assert "was not written by the lab" in call("capture", "--out", "now", "--force")[2]
    lab.load("now", out="tables")
    assert "in place of the capture" in call("capture", "--out", "tables", "--force")[2]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--from", "slurm"], "cannot read Slurm yet; save `sacct -P`"),
        (["--from", "kubernets"], "did you mean 'kubernetes'?"),
        (["--duration", "1h"], "add --watch"),
        (["--watch", "--duration", "soon"], "--duration: "),
        (["--context", ""], "--context: this is empty"),
    ],
)
def test_bad_flags(kubectl, call, flags, message):
    status, _, err = call("capture", "--out", "now", *flags)
    assert (status, message in err, list(Path().iterdir())) == (2, True, [])


def test_without_kubectl(kubectl, monkeypatch):
    monkeypatch.setenv("PATH", "nowhere")
    with pytest.raises(lab.InputError, match="not on the PATH"):
        lab.capture("now")


def test_the_cluster_role_allows_exactly_what_is_fetched():
    def grants(rules):
        return sorted(
            (group, resource, name, verb)
            for rule in rules
            for group in rule["apiGroups"]
            for resource in rule["resources"]
            for name in rule.get("resourceNames", [""])
            for verb in rule["verbs"]
        )

    needed = [*(each.rule() for each in LISTED), *(CONFIG_MAPS.rule(each.config_map) for each in USUAL.values())]
    role = yaml.safe_load((ROOT / "deploy/clusterrole.yaml").read_text())
    assert grants(role["rules"]) == grants(map(yaml.safe_load, needed))


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_json_is_read_in_pieces_of_any_size(size):
    def read(text):
        content = text.encode()
        pieces = (content[start : start + size] for start in range(0, len(content), size))
        return list(objects_in(lambda: next(pieces, b"")))

    item = {"name": 'é"}]', "items": [1], "count": 12}
    text = json.dumps({"size": 1234, "items": [item, {}], "kind": "List"}, ensure_ascii=False, indent=1)
    assert read(f'{text}\n{{"items": null}}{{"a": 10}}') == [item, {}, {"a": 10}]
    for cut in range(1, len(text)):
        with pytest.raises(NotJsonError):
            read(text[:cut])
