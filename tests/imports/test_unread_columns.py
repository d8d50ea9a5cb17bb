"""Which of the columns that the lab does not read look meant, and the mend that each is given."""

import shlex

import polars as pl
import pytest

import lab
from lab.formats.column_maps import Reading
from lab.formats.sources import open_source
from tests.imports.samples import SAMPLES

REQUIRED = {"jobs": {"submit": "0", "duration": "1"}, "nodes": {"name": "n"}, "queues": {"name": "q"}}
MEANT = {
    "jobs": {
        "gpu": "gpus|num_gpus|GPU count|nGPUs|gpu_request|gpus_per_node|requests.gpu|resource_gpu|gres|gup|resources",
        "cpu": "cpus|cores|vCPU|ncpus|cpu_cores|cpu_milli",
        "memory": "mem|memory_gb|Memory (GiB)|RAM|memroy|mem_req_mb",
        "replicas": "replica|nodes|num_nodes|node_count|workers|replcias|world_size",
        "min_replicas": "min_available|minMember|min_replica",
        "priority": "prio|priorty|job_priority",
        "queue": "queue_name|qeueu|partition|team|kueue.x-k8s.io/queue-name",
        "gpu_models": "gpu_type|gpu_model|GPU Type",
        "estimate": "time_limit|estimated_duration|estimat",
        "resource:nic": "resource_nic|requests.nic",
        "preemptible": "preemptable|is_preemptible",
        "resource:amd.com/gpu": "amd.com/gpu|resouce:amd.com/gpu|resource.amd.com/gpu|requests:amd.com/gpu",
    },
    "nodes": {
        "gpu": "gpus|num_gpus|gpus_per_node|allocatable.gpu|total_gpus",
        "memory": "mem|ram_gb",
        "count": "nodes|num_nodes|quantity|cuont|node_count",
        "gpu_model": "gpu_type|gpu_models",
        "pods": "max_pods",
        "resource:amd.com/gpu": "amd.com/gpu",
        "resource:rdma/hca": "rdma/hca",
    },
    "queues": {
        "capability:gpu": "capabilty:gpu|capability.gpu|capability_gpu|quota|max_gpus|gpu|GPU quota|capability"
        "|nvidia.com/gpu|gpu_limit",
        "capability:cpu": "cpu|max_cores",
        "capability:amd.com/gpu": "amd.com/gpu|capability.amd.com/gpu|quota:amd.com/gpu",
        "capability:rdma": "capability_rdma|quota.rdma|max:rdma",
        "guarantee:gpu": "guaranteed_gpus|min_gpus|garantee:gpu|guarantee",
        "deserved:gpu": "nominal_quota|deserved.gpu",
        "weight": "wieght|share",
        "parent": "parent_queue|cohort",
    },
}
HARMLESS = {
    "jobs": "notes|comment|exit_code|url|cost_center|state|status|gpu_util|gpu_hours|gpu_time|cpu_time|gpu_memory|memo"
    "|max_rss|mem_used|queue_time|queued|queue_wait|node|job_id|job_name|name|users|model|preemptions|preempted|score"
    "|Unnamed: 0|index|cost/hour|gpu_id|project|batch.kubernetes.io/job-completion-index|resource_group|size|total|n"
    "|start|end|wait|retries|trace_id|request_id|worker|limit|request"
    "|cpu_percent|GPU %|request_bytes|resource_id",
    "nodes": "notes|rack|ip|serial|owner|cost|country|gpu_util|cpu_model|gpu_memory|driver|hostname|state",
    "queues": "notes|description|owner|contact|cost_center|gpus_used|gpu_hours|max_jobs|quota_used|height|id",
}


@pytest.fixture
def unread(write):
    def unread(kind, cells, map=()):
        path = write(f"{kind}.csv", pl.DataFrame(REQUIRED[kind] | cells).write_csv())
        (passed_over,) = open_source(path, Reading(map)).parts[0].read().passed_over
        return passed_over

    return unread


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind, names in MEANT.items() for name in names])
def test_what_looks_meant_unless_the_table_has_it(unread, kind, name):
    for column in MEANT[kind][name].split("|"):
        found = unread(kind, {column: "2"})
        assert (found.name, found.looks_meant) == (f"{kind} column '{column}'", True)
        assert found.hint.startswith(f"; did you mean '{name}'? "), column
        given = "1Gi" if name == "memory" else "1"
        assert not unread(kind, {column: "2", name: given}).looks_meant, column


@pytest.mark.parametrize("kind", HARMLESS)
def test_what_cannot_matter(unread, kind):
    assert [column for column in HARMLESS[kind].split("|") if unread(kind, {column: "2"}).looks_meant] == []


def test_the_cells_tell_a_count_from_a_list_and_are_never_shown(unread):
    assert not unread("jobs", {"nodes": "gpu-[01-04]"}).looks_meant
    found = unread("queues", {"borrowing_limit": "secret"})
    assert found.looks_meant
    assert found.hint == "; a table cannot say this, so give the queues as Kubernetes manifests, or remove it"


@pytest.mark.parametrize(
    ("column", "name", "value"),
    [("GPU count", "gpu", 2), ("memory_gb", "memory", 2e9), ("cpu_milli", "cpu", 0.002)],
)
def test_the_mends_work(unread, write, column, name, value):
    suffix = unread("jobs", {column: "2"}).hint.partition("end each value with ")[2].partition(",")[0]
    assert lab.load(write("renamed.csv", f"submit,duration,{name}\n0,1,2{suffix}\n")).jobs[name].item() == value
    hint = unread("jobs", {column: "2"}, "submit=submit").hint
    (pair,) = shlex.split(hint.partition("Add --map ")[2].partition(",")[0])
    path = write("mapped.csv", f"submit,duration,{column}\n0,1,2\n")
    assert lab.load(path, map=["submit=submit", pair]).jobs[name].item() == value


def test_a_total_is_mapped_and_not_renamed(unread):
    assert "Add --map total_gpu=total_gpus," in unread("jobs", {"total_gpus": "16"}).hint
    assert not unread("jobs", {"total_gpus": "16", "gpus": "8"}, "total_gpu=total_gpus").looks_meant


def test_a_slip_in_a_published_format(write):
    text = SAMPLES["helios"].replace("node_num", "nodes_num").replace("state", "outcome")
    found = open_source(write("log.csv", text)).parts[0].read().passed_over
    assert [(each.name, each.looks_meant) for each in found] == [
        ("jobs column 'nodes_num'", True),
        ("jobs column 'outcome'", False),
    ]
