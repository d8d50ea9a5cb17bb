"""What a capture keeps of an object is what the readers use. These tests fail when a reader starts to use more."""

import json

import pytest
import yaml

import lab
from lab.formats.capture.pruning import pruned
from lab.formats.documents import Place
from lab.formats.kubernetes import pods
from lab.formats.kubernetes.kinds import JOB_KINDS
from lab.formats.kubernetes.sections import Section
from tests.support.job_kinds import of_every_kind
from tests.support.manifests import listed, node
from tests.support.manual import ROOT
from tests.support.stand_in_kubectl import KUEUE, PRIVATE, answers, served, small_cluster

CASES = sorted((ROOT / "tests/kubernetes/cases").glob("*.yaml"))
UNUSED = ("annotations", "entrypoint")
"""Readers ask for these, and in an object of a cluster nothing of them need have an effect."""


def cut(objects):
    return [pruned(json.loads(json.dumps(each, default=str))) for each in objects]


@pytest.fixture
def compare(write, monkeypatch):
    """Reads objects whole and pruned. The answers must agree, and each field that was asked for must be kept."""
    asked = set()

    def noting(method):
        def noted(section, key, *more):
            if section.written.get(key) and section.place.file.endswith("whole.json"):
                asked.add((*section.place.keys, key))
            return method(section, key, *more)

        return noted

    for name in ("get", "text", "section"):
        monkeypatch.setattr(Section, name, noting(getattr(Section, name)))

    def compare(objects, text=lambda objects: listed(*objects), key="items"):
        monkeypatch.setattr(pods, "_known_specs", {})  # a pod that is known is not read again
        asked.clear()
        objects, kept = json.loads(json.dumps(objects, default=str)), cut(objects)
        theirs = answers(write("whole.json", text(objects)))
        assert json.dumps(answers(write("cut.json", text(kept))), default=str).replace(
            "cut.json", "whole.json"
        ) == json.dumps(theirs, default=str)
        whole, rest = (Place({key: each}, "") for each in (objects, kept))
        lost = (keys for keys in asked if whole.at(*keys).value and rest.at(*keys).value is None)
        assert {keys[2:] for keys in lost if keys[-1] not in UNUSED} == set()
        return kept

    return compare


def test_every_kind_of_job_reads_the_same_and_keeps_nothing_private(compare):
    objects = of_every_kind()
    assert set(JOB_KINDS) <= {each["kind"] for each in objects}
    assert PRIVATE not in json.dumps(compare([node(), *objects]))


def test_the_small_cluster(compare):
    compare([each for each in small_cluster() if each["kind"] != "Secret"])


@pytest.mark.parametrize("files", [["snapshot/full.json"], ["history-B/cluster.json", "history-B/jobs.json"]], ids=str)
def test_a_live_cluster(compare, shared, files):
    dumps = (json.loads((shared / "cases/live-kueue" / name).read_text()) for name in files)
    compare([each for dump in dumps for each in dump["items"]])


@pytest.mark.sampled(4)
@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_the_manifests_of_the_cases(compare, path):
    for scenario in yaml.load_all(path.read_text(), getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        if objects := (scenario or {}).get("manifests"):
            rest = {key: scenario[key] for key in ("nodes", "queues") if key in scenario}
            compare(objects, lambda objects, rest=rest: json.dumps(rest | {"manifests": objects}), "manifests")


def test_of_a_containers_messages_only_the_kubelets_is_kept():
    waiting, ended = {"reason": "ImagePullBackOff", "message": "Back-off"}, {"exitCode": 1}
    status = {"state": {"waiting": waiting}, "lastState": {"terminated": ended | {"message": PRIVATE}}}
    [kept] = cut([served("v1", "Pod", "a", status={"containerStatuses": [status]})])
    assert kept["status"]["containerStatuses"] == [{"state": {"waiting": waiting}, "lastState": {"terminated": ended}}]


def test_an_admission_check_keeps_no_foreign_annotation():
    check = {"name": "capacity", "state": "Ready", "message": "granted"}
    status = {"admissionChecks": [check | {"podSetUpdates": [{"annotations": {"example.com/note": PRIVATE}}]}]}
    [kept] = cut([served(KUEUE, "Workload", "a", status=status)])
    assert (check.items() <= kept["status"]["admissionChecks"][0].items(), PRIVATE in str(kept)) == (True, False)


def test_a_schedulers_configuration_keeps_no_credentials(compare):
    def holding(text):
        return served("v1", "ConfigMap", "volcano-scheduler-configmap", data={"volcano-scheduler.conf": text})

    plain = "actions: allocate  # as written\ntiers: [{plugins: [{name: gang, enablePreemptable: false}]}]\n"
    metrics = f"metrics: {{address: 'http://me:{PRIVATE}@metrics.example', elasticsearch.password: {PRIVATE}}}\n"
    assert cut([holding(plain)])[0]["data"] == holding(plain)["data"]
    assert PRIVATE not in json.dumps(compare([*small_cluster()[3:4], holding(plain + metrics)]))


def test_an_object_that_the_lab_refuses_is_refused_alike(write):
    broken = served("ray.io/v1", "RayJob", "a", spec={"entrypoint": PRIVATE, "submissionMode": "Novel"})
    assert PRIVATE not in json.dumps(cut([broken]))
    with pytest.raises(lab.InputError, match="'Novel' is not known"):
        lab.load(write("cut.json", listed(*cut([broken]))))
