"""KubeRay's RayCluster, RayJob and RayService: a head, a task for each group of workers, and what KubeRay adds."""

from dataclasses import replace

from lab.formats import fields
from lab.formats.kubernetes.inventory import Address, Inventory, Job, Places, Pod, Task, Times
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.pods import GANG_SCHEDULERS, read_pod, read_resources
from lab.formats.kubernetes.sections import Section, boolean, choice, timestamp, whole
from lab.formats.kubernetes.tags import addressed, first_class, to_kueue
from lab.model import limits
from lab.model.containers import MAIN, Container
from lab.model.units import CPU, MEMORY

GROUP = "ray.io"

_MI = 2**20
_SUBMITTER = Container(MAIN, {CPU: 500, MEMORY: 200 * _MI}, {CPU: 1000, MEMORY: 1024 * _MI})
_AUTOSCALER = Container(MAIN, {CPU: 500, MEMORY: 512 * _MI}, {CPU: 500, MEMORY: 512 * _MI})
_REDIS_CLEANUP = {CPU: 200, MEMORY: 256 * _MI}
_mode = choice("K8sJobMode", "HTTPMode", "InteractiveMode", "SidecarMode")
_count = whole(0, 2**31 - 1)

_OF_RAY_ITSELF = ("rayStartParams", "resources", "labels")
_HARMLESS_IN_CLUSTER = ("rayVersion", "headServiceAnnotations", "authOptions", "upgradeStrategy", "autoscalerOptions")
_HARMLESS_IN_JOB = (
    *("entrypoint", "runtimeEnvYAML", "runtimeEnv", "metadata", "jobId", "submitterConfig", "submitterPodTemplate"),
    *("entrypointNumCpus", "entrypointNumGpus", "entrypointResources"),
)
_HARMLESS_IN_SERVICE = (
    *("serveConfigV2", "serveService", "upgradeStrategy", "excludeHeadPodFromServeSvc"),
    *("serviceUnhealthySecondThreshold", "deploymentUnhealthySecondThreshold", "rayClusterDeletionDelaySeconds"),
)
_USUAL = {"backoffLimit": "0", "ttlSecondsAfterFinished": "0", "managedBy": "ray.io/kuberay-operator"}


def read_cluster(manifest: Manifest, found: Inventory) -> None:
    spec = manifest.body.section("spec")
    found.jobs.append(_job(manifest, spec, _tasks(manifest, spec), Times(manifest.created)))
    manifest.omit_unread(spec, _HARMLESS_IN_CLUSTER, _USUAL)


def read_service(manifest: Manifest, found: Inventory) -> None:
    spec = manifest.body.section("spec")
    cluster = spec.section("rayClusterConfig")
    found.jobs.append(_job(manifest, cluster, _tasks(manifest, cluster), Times(manifest.created)))
    cluster.omit_unread("RayCluster", _HARMLESS_IN_CLUSTER, _USUAL)
    manifest.omit_unread(spec, _HARMLESS_IN_SERVICE, _USUAL)


def read_job(manifest: Manifest, found: Inventory) -> None:
    spec = manifest.body.section("spec")
    if spec.get("clusterSelector", fields.mapping):  # it runs within a cluster that is there already
        found.skipped["no-pods"] += 1
        return
    cluster, mode = spec.section("rayClusterSpec"), spec.get("submissionMode", _mode) or "K8sJobMode"
    head, *workers = _tasks(manifest, cluster)
    if mode == "SidecarMode":
        head = replace(head, pod=head.pod.with_containers([*head.pod.containers, _SUBMITTER]))
    submitter = [_submitter(spec)] if mode == "K8sJobMode" else []
    found.jobs.append(_job(manifest, spec, [head, *workers, *submitter], _times(manifest), len(submitter)))
    if not spec.get("shutdownAfterJobFinishes", boolean):
        spec.omit("RayJobs without shutdownAfterJobFinishes", "; their pods outlast them, and Kueue refuses them")
    cluster.omit_unread("RayCluster", _HARMLESS_IN_CLUSTER, _USUAL)
    manifest.omit_unread(spec, _HARMLESS_IN_JOB, _USUAL)


def _job(manifest: Manifest, spec: Section, tasks: list[Task], times: Times, submitters: int = 0) -> Job:
    """KubeRay makes Volcano's PodGroup from labels. Its gang is the cluster, without the submitter."""
    metadata, kueue = manifest.metadata, to_kueue(manifest, first_class(tasks))
    if metadata.labels.get("ray.io/scheduler-name") in GANG_SCHEDULERS or metadata.label("volcano.sh/queue-name"):
        tasks = [replace(task, pod=replace(task.pod, scheduler="volcano")) for task in tasks]
    volcano = Address(
        queue=metadata.label("volcano.sh/queue-name") or tasks[0].pod.queue,
        priority_class=metadata.label("ray.io/priority-class-name") or first_class(tasks),
        min_replicas=sum(task.replicas for task in tasks) - submitters,
    )
    is_volcanos = tasks[0].pod.scheduler in GANG_SCHEDULERS
    if spec.get("suspend", boolean) and not kueue.local_queue:
        spec.omit(f"{manifest.kind} field 'suspend'")
    job = Job(manifest, manifest.name, tasks, {}, manifest.body.omissions, times)
    return addressed(job, kueue, volcano if is_volcanos else None)


def _tasks(manifest: Manifest, cluster: Section) -> list[Task]:
    head = cluster.section("headGroupSpec")
    pod = read_pod(head.section("template"))
    containers = list(pod.containers)
    is_tolerant = manifest.metadata.annotations.get("ray.io/ft-enabled", "").lower() == "true"
    if cluster.get("gcsFaultToleranceOptions", fields.mapping) is not None or is_tolerant:
        # The Job that cleans up Redis runs on the head's quota.
        asked = {**containers[0].limits, **containers[0].requests}
        least = {name: max(amount, asked.get(name, 0)) for name, amount in _REDIS_CLEANUP.items()}
        containers[0] = replace(containers[0], requests={**containers[0].requests, **least})
    if cluster.get("enableInTreeAutoscaling", boolean):
        options = cluster.section("autoscalerOptions")
        containers.append(read_resources(options, MAIN) if "resources" in options.written else _AUTOSCALER)
        cluster.omit("Ray's autoscaler", "; each group keeps its replicas")
    head.omit_unread("Ray group", (*_OF_RAY_ITSELF, "serviceType", "headService", "enableIngress"), {"replicas": "1"})
    first = Task("head", 1, pod.with_containers(containers), _places(head))
    return [first, *map(_workers, cluster.sections("workerGroupSpecs"))]


def _workers(group: Section) -> Task:
    replicas, least, most, hosts = (
        group.get(key, _count) for key in ("replicas", "minReplicas", "maxReplicas", "numOfHosts")
    )
    replicas = replicas or 0  # the default that KubeRay's CRD fills in
    if replicas < (least or 0) or (most is not None and replicas > most):
        group.omit("Ray replicas outside minReplicas and maxReplicas", "; they count as written, as in Kueue")
    pods = min(replicas * (hosts or 1), limits.REPLICAS + 1)  # which is refused later
    task = Task(group.require("groupName", fields.name), pods, read_pod(group.section("template")), _places(group))
    group.omit_unread("Ray group", (*_OF_RAY_ITSELF, "scaleStrategy", "idleTimeoutSeconds"))
    return task


def _submitter(spec: Section) -> Task:
    is_given = spec.written.get("submitterPodTemplate")
    pod = read_pod(spec.section("submitterPodTemplate")) if is_given else Pod({}).with_containers([_SUBMITTER])
    return Task("submitter", 1, pod, spec.places({"resource": ["submitterPodTemplate"]}))


def _places(group: Section) -> Places:
    return group.places({"task": ["groupName"], "replicas": ["replicas"], "resource": ["template", "spec"]})


def _times(manifest: Manifest) -> Times:
    status = manifest.body.section("status")
    start, end = status.get("startTime", timestamp), status.get("endTime", timestamp)
    start = None if status.text("jobDeploymentStatus") == "Suspended" else start
    return Times(manifest.created or start, start, end, never_started=start is None and end is not None)


KINDS = {(GROUP, "RayCluster"): read_cluster, (GROUP, "RayJob"): read_job, (GROUP, "RayService"): read_service}
