"""What every release of Volcano refuses in a Job or a Queue, beyond the types of their fields.

An object with a UID comes from a cluster, which has accepted it.
"""

import re
from collections.abc import Sequence

from lab.formats import fields
from lab.formats.kubernetes.inventory import Task
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.sections import Section, choice, listing
from lab.model.errors import quoted, suggestion

_JOB_PLUGINS = ("env", "svc", "ssh", "mpi", "pytorch", "tensorflow", "ray", "hcclrank")
_LONGEST_NAME = 63
_WEIGHT = re.compile(r"\+?0*([1-9][0-9]*(\.[0-9]*)?|\.0*[1-9][0-9]*)")


def check_job(manifest: Manifest, plugins: Section, tasks: Sequence[Task]) -> None:
    if manifest.uid:
        return
    for name in (name for name in plugins.written if name not in _JOB_PLUGINS):
        raise plugins.place.at(name).error(f"there is no job plugin {quoted(name)}; {suggestion(name, _JOB_PLUGINS)}")
    if "mpi" in plugins.written:
        words = " ".join(plugins.get("mpi", lambda written: list(map(fields.text, listing(written)))) or ())
        master = [*re.findall(r"-master[= ](\S+)", words), "master"][0]
        if all(task.name != master for task in tasks):
            raise plugins.place.at("mpi").error(f"the job has no task {quoted(master)}; name one with --master=NAME")
    is_renamed = "lab/reads" in manifest.metadata.annotations  # an export, whose names in a cluster are others
    for index, task in enumerate(() if is_renamed else tasks):
        if len(pod := f"{manifest.name}-{task.name}-{index}") > _LONGEST_NAME:
            problem = f"Volcano refuses the pod's name {quoted(pod)}, which is above {_LONGEST_NAME} characters"
            raise manifest.name_place.error(f"{problem}; shorten the job's name, or the task's")


def check_queue(manifest: Manifest) -> None:
    if manifest.uid:
        return
    body, annotations = manifest.body.place, manifest.metadata.annotations
    if (spec := Section(body.at("spec"), [])).text("dequeueStrategy"):
        spec.get("dequeueStrategy", choice("fifo", "traverse"))
    path, weights = (annotations.get(f"volcano.sh/{key}", "") for key in ("hierarchy", "hierarchy-weights"))
    are_numbers = all(_WEIGHT.fullmatch(each) for each in weights.split("/"))
    if (path or weights) and not (are_numbers and path.count("/") == weights.count("/")):
        place = body.at("metadata", "annotations", "volcano.sh/hierarchy-weights")
        raise place.error("Volcano wants a weight above 0 for each level of volcano.sh/hierarchy; write it like 1/2/8")
