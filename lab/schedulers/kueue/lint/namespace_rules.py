"""The lint rules for namespaces that a ClusterQueue refuses, and for LocalQueues that jobs name in vain."""

from collections.abc import Iterator
from dataclasses import replace

from lab.diagnosis.candidates import Candidate, Confirmation, Reproducer, short_of
from lab.diagnosis.lint_context import LintContext
from lab.formats.kubernetes.manifests import KUEUE_QUEUE
from lab.formats.kubernetes.namespaces import manifest_of
from lab.formats.kueue.specs import manifests
from lab.formats.written import Entry
from lab.model.errors import quoted
from lab.model.job_namespaces import selects
from lab.model.kueue.objects import CLUSTER_QUEUE, LOCAL_QUEUE, ClusterQueue, LocalQueue, Objects
from lab.model.labels import EVERYTHING, Selector
from lab.model.namespaces import DEFAULT_NAMESPACE, NAME_LABEL, NAMESPACE, Namespace


def refused_namespaces(context: LintContext) -> Iterator[Candidate]:
    objects = context.objects
    for name, queue in objects.cluster_queues.items():
        if found := _refusal(objects, name, queue.namespace_selector):
            namespace, problem, fix = found
            repro, fixed = (_job_in(context, namespace, name, each) for each in (queue.namespace_selector, EVERYTHING))
            yield Candidate(
                "namespace-refused",
                context.object_location(CLUSTER_QUEUE, name, "namespaceSelector"),
                f"ClusterQueue {quoted(name)} {problem}",
                Confirmation(repro, short_of("work"), "those jobs are never admitted", fix, fixed),
                topic=name,
            )


def _refusal(objects: Objects, queue: str, selector: Selector | None) -> tuple[str, str, str] | None:
    """A namespace that is refused, the problem, and its fix. One that is not declared may have any labels."""
    if selector is None:
        return DEFAULT_NAMESPACE, "has no namespaceSelector, so it refuses all jobs", "write namespaceSelector: {}"
    fix = "mend the selector, or label the namespace"
    own = [key for key, each in objects.local_queues.items() if each.cluster_queue == queue]
    for key in own:
        namespace = key.partition("/")[0]
        if selects(selector, namespace, objects.namespaces if namespace in objects.namespaces else {}) is False:
            return namespace, f"selects {selector}, so it refuses the jobs of its LocalQueue {quoted(key)}", fix
    named = [name for each in selector.requirements if each.key == NAME_LABEL for name in each.values]
    known = [*objects.namespaces, DEFAULT_NAMESPACE, *named]
    if objects.namespaces and not own and not any(selects(selector, each, objects.namespaces) for each in known):
        return known[0], f"selects {selector}, so it refuses the jobs of every namespace", fix
    return None


def _job_in(context: LintContext, namespace: str, queue: str, selector: Selector | None) -> Reproducer:
    objects = Objects(cluster_queues={queue: ClusterQueue(namespace_selector=selector)})
    declared = manifest_of(NAMESPACE, namespace, context.objects.namespaces.get(namespace, Namespace()))
    return Reproducer(
        "A job that asks for nothing comes from that namespace.",
        context.policy,
        jobs=[{"name": "work", "queue": queue, "namespace": namespace}],
        manifests=[declared, *manifests(objects, keeps_selectors=True)],
    )


def missing_local_queues(context: LintContext) -> Iterator[Candidate]:
    """A job whose label names nothing at all is found by the rule that all schedulers share."""
    jobs, objects = context.trace.jobs, context.objects
    if "local_queue" not in jobs.columns:
        return
    known = set(context.trace.objects.filter(kind=LOCAL_QUEUE)["name"])
    names = dict(context.trace.queues.select("number", "name").rows())
    firsts = jobs.drop_nulls("local_queue").unique("local_queue", keep="first", maintain_order=True)
    for job, key, number in firsts.select("job", "local_queue", "queue").iter_rows():
        if key not in known and (queue := names[number]) in objects.cluster_queues:
            namespace, _, name = key.rpartition("/")
            faulty = Objects(cluster_queues={queue: ClusterQueue()})
            repro, fixed = (
                Reproducer("The job, cut down to one pod.", context.policy, manifests=[*manifests(each), _job(key)])
                for each in (faulty, replace(faulty, local_queues={key: LocalQueue(queue)}))
            )
            yield Candidate(
                "job-without-queue",
                context.job_location(str(job), "queue"),
                f"job {quoted(job)} names the LocalQueue {quoted(name)}, which the namespace {quoted(namespace)} lacks",
                Confirmation(
                    repro, short_of("work"), "it is never admitted", "add that LocalQueue, or name another", fixed
                ),
                topic=key,
            )


def _job(local_queue: str) -> Entry:
    namespace, _, name = local_queue.rpartition("/")
    metadata = {"name": "work", "namespace": namespace, "labels": {KUEUE_QUEUE: name}}
    spec = {"template": {"spec": {"containers": [{"name": "main"}]}}}
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": spec}


RULES = (refused_namespaces, missing_local_queues)
