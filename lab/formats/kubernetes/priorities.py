"""A job's priority, from the class that it names."""

from lab.formats.kubernetes.inventory import Job
from lab.formats.kubernetes.sections import Omission
from lab.formats.raw_trace import WORKLOAD_CLASS, PriorityClass, PriorityClasses
from lab.model.errors import nearest, quoted

_BUILT_IN = {
    "system-cluster-critical": PriorityClass(2_000_000_000),
    "system-node-critical": PriorityClass(2_000_001_000),
}


def priority_of(job: Job, given: PriorityClasses) -> tuple[int, list[Omission]]:
    """A job's priority. As in Volcano, a job gets the default if it names no class or an unknown one."""
    classes = {**_BUILT_IN, **given}
    if job.priority is not None:
        return job.priority, []
    if (name := job.priority_class or "").startswith(WORKLOAD_CLASS):
        return (classes[name].value, []) if name in classes else (0, [_unknown_to_kueue(name, classes)])
    defaults = (each for each in classes.values() if each.is_default)
    own = classes.get(job.priority_class or "") or min(defaults, key=lambda each: each.value, default=PriorityClass(0))
    names = dict.fromkeys(filter(None, (job.priority_class, *(task.pod.priority_class for task in job.tasks))))
    used = [own, *(classes[name] for name in names if name in classes)]
    omissions = [_unknown(name, classes) for name in names if name not in classes]
    if any(each.value != own.value for each in used):
        omissions.append(Omission("a priority per task", "; pods have the priority of their job"))
    if not all(each.preempts for each in used):
        omissions.append(Omission("preemptionPolicy 'Never'"))
    if job.manifest.namespace == "kube-system" or not names.keys().isdisjoint(_BUILT_IN):
        omissions.append(Omission("the protection of system pods from eviction"))
    return own.value, omissions


def _unknown(name: str, classes: PriorityClasses) -> Omission:
    like = nearest(name, (each for each in classes if not each.startswith(WORKLOAD_CLASS)))
    fix = f"did you mean {quoted(like)}?" if like else "give it with --cluster"
    return Omission(f"priorityClassName {quoted(name)}", f"; there is no such PriorityClass; {fix}", part_of=name)


def _unknown_to_kueue(key: str, classes: PriorityClasses) -> Omission:
    name = key.removeprefix(WORKLOAD_CLASS)
    like = nearest(name, (each.removeprefix(WORKLOAD_CLASS) for each in classes if each.startswith(WORKLOAD_CLASS)))
    fix = f"did you mean {quoted(like)}?" if like else "give it with --cluster"
    return Omission(f"priority class {quoted(name)}", f"; there is no such WorkloadPriorityClass; {fix}", part_of=key)
