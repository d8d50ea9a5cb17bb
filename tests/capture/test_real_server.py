"""`lab capture` through the real kubectl, against a real API server with RBAC."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import yaml

import lab
from lab.formats.capture.resources import LISTED
from tests.support.control_plane import GUEST, ControlPlane, definition, missing_programs
from tests.support.manifests import listed
from tests.support.manual import ROOT
from tests.support.stand_in_kubectl import PRIVATE, answers, queued_job, resource_of, small_cluster

MISSING = missing_programs("kubectl")
pytestmark = [
    pytest.mark.thorough,
    pytest.mark.skipif(
        bool(MISSING), reason=f"needs {', '.join(MISSING)}; conda-forge has kubernetes-server, -client and etcd"
    ),
]

RBAC = "rbac.authorization.k8s.io"
ROLE = yaml.safe_load((ROOT / "deploy/clusterrole.yaml").read_text())
ROLES = f"/apis/{RBAC}/v1/clusterroles"
EXPIRY = 5
"""In seconds. The server ends each watch after at most twice that."""
OWN_KINDS = {"ResourceFlavor": "Cluster", "ClusterQueue": "Cluster", "Cohort": "Cluster"}
OWN_KINDS |= {"LocalQueue": "Namespaced", "Workload": "Namespaced"}


def path_of(each):
    resource, namespace = resource_of(each), each["metadata"].get("namespace")
    within = f"/namespaces/{namespace}" if namespace else ""
    return f"/{'apis' if resource.group else 'api'}/{each['apiVersion']}{within}/{resource.plural}"


class Cluster:
    def __init__(self, plane):
        self.plane, self.uids = plane, {}

    def create(self, objects):
        for each in json.loads(json.dumps(objects)):
            metadata, spec, given = each["metadata"], each.get("spec", {}), each["metadata"]["uid"]
            for key in ("uid", "resourceVersion", "creationTimestamp", "managedFields"):
                del metadata[key]
            for owner in metadata.get("ownerReferences", ()):
                owner.update(apiVersion="apps/v1" if owner["kind"] == "DaemonSet" else "batch/v1")
                owner.update(uid=self.uids[owner["uid"]])
            if each["apiVersion"] == "apps/v1":
                spec["selector"] = {"matchLabels": {"app": "a"}}
                spec["template"]["metadata"] = {"labels": {"app": "a"}}
            elif each["kind"] == "Job":
                spec["template"]["spec"]["restartPolicy"] = "Never"
            elif each["kind"] == "Secret":
                each["stringData"] = each.pop("data")
            elif each["kind"] == "Node":
                each["status"]["addresses"][0]["type"] = "Hostname"
            if metadata["name"] != "kube-system":
                self.uids[given] = self.plane.call("POST", path_of(each), each)["metadata"]["uid"]

    def delete(self, objects):
        for each in objects:
            options = {"gracePeriodSeconds": 0, "propagationPolicy": "Background"}
            self.plane.call("DELETE", f"{path_of(each)}/{each['metadata']['name']}", options)

    def allow(self, rules):
        self.plane.call("PUT", f"{ROLES}/lab-capture", ROLE | {"rules": rules})


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("control-plane")) as plane, pytest.MonkeyPatch.context() as patch:
        plane.start_api_server()
        patch.setenv("KUBECONFIG", str(plane.write_kubeconfig()))
        patch.setenv("KUBECACHEDIR", str(plane.folder / "cache"))
        for kind, scope in OWN_KINDS.items():
            own = definition("kueue.x-k8s.io/v1beta2", kind, scope)
            plane.call("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", own)
        plane.call("POST", ROLES, ROLE)
        binding = {"metadata": {"name": "lab-capture"}, "subjects": [{"apiGroup": RBAC, "kind": "User", "name": GUEST}]}
        binding["roleRef"] = {"apiGroup": RBAC, "kind": "ClusterRole", "name": "lab-capture"}
        plane.call("POST", f"/apis/{RBAC}/v1/clusterrolebindings", binding)

        def is_served():
            with contextlib.suppress(AssertionError):
                return len(plane.call("GET", "/apis/kueue.x-k8s.io/v1beta2")["resources"]) == len(OWN_KINDS)

        plane.wait_for(is_served)
        (cluster := Cluster(plane)).create(small_cluster())
        yield cluster


def test_the_cluster_role_is_enough_for_the_answers_of_a_dump(cluster, tmp_path, write):
    taken = lab.capture(tmp_path / "now", context=GUEST)
    assert (taken["warnings"], taken["schedulers"][0]["version"], taken["kubernetes"][0]) == ([], "0.19.2", "v")
    built_in = {each.name for each in LISTED if each.group in ("", "apps", "batch", "scheduling.k8s.io")}
    assert {*built_in, "cohorts.kueue.x-k8s.io"} <= set(taken["objects"])
    dump = json.loads(subprocess.check_output(["kubectl", "get", ",".join(taken["objects"]), "-A", "-o", "json"]))
    configuration = cluster.plane.call("GET", "/api/v1/namespaces/kueue-system/configmaps/kueue-manager-config")
    assert answers(tmp_path / "now") == answers(write("dump.json", listed(*dump["items"], configuration)))
    assert PRIVATE not in (tmp_path / "now/snapshot.json").read_text()


def test_the_rules_that_it_names_are_those_that_are_missing(cluster, tmp_path):
    rules = [each for each in ROLE["rules"] if each["apiGroups"] != ["batch"] and "resourceNames" not in each]
    cluster.allow(rules)
    try:
        refused = lab.capture(tmp_path / "part", context=GUEST)["refused"]
        names = {"cronjobs.batch", "jobs.batch", "ConfigMap kueue-system/kueue-manager-config"}
        assert {each["resource"] for each in refused} == names
        cluster.allow([*rules, *(yaml.safe_load(each["rule"]) for each in refused)])
        assert lab.capture(tmp_path / "whole", context=GUEST)["refused"] == []
    finally:
        cluster.allow(ROLE["rules"])


def test_an_unknown_context_is_named(cluster, tmp_path):
    with pytest.raises(lab.InputError, match=r"fails: .*nowhere"):
        lab.capture(tmp_path / "now", context="nowhere")


@contextlib.contextmanager
def watching(folder, ending):
    """In a process of its own, which ends with its kubectls at that signal."""
    command = [sys.executable, "-m", "lab", "capture", "--watch", "--context", GUEST, "--out", folder]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0) as process:
        try:
            assert process.stderr.readline().startswith("Watching ")
            yield process
        finally:
            os.killpg(process.pid, ending)
            process.communicate()
    assert process.returncode == (130 if ending == signal.SIGINT else -ending)


def test_a_history_outlives_deletions_restarts_and_a_kill(cluster, tmp_path):
    def written():
        return "".join(path.read_text() for path in Path(tmp_path, "history").glob("*.jsonl"))

    def wait_until_written(name, key):
        uids = [cluster.uids[each] for each in (f"Job-{name}", f"Workload-job-{name}")]
        cluster.plane.wait_for(lambda: all(re.search(f'"({key})":"{uid}"', written()) for uid in uids))

    def come_and_go():
        """Returns whether a watch saw it go. Until one has begun, only a list finds that out."""
        gone.append(name := f"brief-{len(gone)}")
        cluster.create(queued_job(name, 1))
        wait_until_written(name, "uid")
        cluster.delete(queued_job(name, 1))
        wait_until_written(name, "deleted|missing")
        return f'"deleted":"{cluster.uids[f"Job-{name}"]}"' in written()

    gone = ["tune"]
    with watching(tmp_path / "history", signal.SIGKILL) as process:
        cluster.plane.wait_for(come_and_go)
        cluster.plane.stop_api_server()
        assert process.stderr.readline().startswith("The watch is interrupted")
        cluster.plane.restart_api_server(min_request_timeout=EXPIRY)
        assert process.stderr.readline() == "The watch goes on.\n"
        cluster.plane.wait_for(come_and_go)
        time.sleep(2 * EXPIRY)
        come_and_go()
    cluster.create(queued_job("unwatched", 1))
    cluster.delete(queued_job("tune", 1))
    with watching(tmp_path / "history", signal.SIGINT):
        wait_until_written("tune", "missing")
        wait_until_written("unwatched", "uid")
    found = lab.load(tmp_path / "history")
    assert ('"refused"' in written(), PRIVATE in written()) == (False, False)
    assert (set(found.jobs["job"]), found.summary["skipped"]["never-started"]) == ({"train", "unwatched"}, len(gone))
