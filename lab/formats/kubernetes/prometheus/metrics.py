"""The metrics of kube-state-metrics that are read."""

import re

CREATED, JOB_CREATED = "kube_pod_created", "kube_job_created"
CONTAINER_STARTED = "kube_pod_container_state_started"
BOUND = ("kube_pod_start_time", "kube_pod_status_scheduled_time")
"""When its node took a pod on, and when it was given that node."""
STARTS = (CONTAINER_STARTED, *BOUND)
COMPLETED, DELETED = "kube_pod_completion_time", "kube_pod_deletion_timestamp"
PHASE, RESTARTS = "kube_pod_status_phase", "kube_pod_container_status_restarts_total"
INFO, OWNER, JOB_OWNER = "kube_pod_info", "kube_pod_owner", "kube_job_owner"
INIT_INFO, CORDONED = "kube_pod_init_container_info", "kube_node_spec_unschedulable"
TAGS = ("kube_pod_labels", "kube_pod_annotations", "kube_node_labels")
AMOUNTS = re.compile(
    r"kube_(?:pod_(?P<init>init_)?container_resource|node_status)_(?P<kind>requests|limits|allocatable|capacity)"
    r"(?:_(?P<old>cpu|memory|pods|nvidia_gpu)(?:_cores|_bytes|_devices|_cards)?)?"
)
TIMES = (CREATED, JOB_CREATED, *STARTS, COMPLETED, DELETED)
SUBJECT_LABELS = {"pod": "pod", "node": "node", "job": "job_name"}

_PLAIN = {*TIMES, PHASE, RESTARTS, INFO, OWNER, JOB_OWNER, INIT_INFO, CORDONED, *TAGS}


def is_read(name: str) -> bool:
    return name in _PLAIN or AMOUNTS.fullmatch(name) is not None


def subject_kind(name: str) -> str:
    """Of a metric that is read: `pod`, `node` or `job`."""
    return name.split("_")[1]
