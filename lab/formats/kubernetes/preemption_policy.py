"""Whether a job's pods may have others evicted, which Kubernetes copies into each pod from its PriorityClass."""

from lab.formats.kubernetes import volcano
from lab.formats.kubernetes.inventory import Job
from lab.formats.kubernetes.sections import Omission
from lab.formats.raw_trace import PriorityClass, PriorityClasses


def preempts(job: Job, classes: PriorityClasses) -> tuple[bool, list[Omission]]:
    """Of the kinds that have a class of their own, only Volcano's Job hands it on to pods that name none."""
    hands_on = job.manifest.group == volcano.JOBS or job.manifest.kind == "PodGroup"
    defaults = (each for each in classes.values() if each.is_default)
    usual = min(defaults, key=lambda each: each.value, default=PriorityClass(0))
    answers = set()
    for pod in (task.pod for task in job.tasks if task.replicas):
        name = pod.priority_class or (job.priority_class if hands_on else None)
        answers.add(pod.preempts and (classes.get(name, PriorityClass(0)) if name else usual).preempts)
    mixed = Omission("a preemptionPolicy per task", "; no pod of such a job preempts")
    return all(answers), [mixed] * (len(answers) > 1)
