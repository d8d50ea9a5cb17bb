"""When its admission checks make a ClusterQueue inactive."""

from lab.model.errors import quoted
from lab.model.kueue.objects import ClusterQueue, Objects

_MULTIKUEUE, _PROVISIONING = "kueue.x-k8s.io/multikueue", "kueue.x-k8s.io/provisioning-request"


def fault_of_checks(queue: ClusterQueue, objects: Objects) -> str | None:
    """Why the queue admits nothing, in any flavor, if its checks are the cause."""
    flavors, controllers = {flavor for group in queue.groups for flavor in group}, []
    for name, on_flavors in queue.admission_checks:
        check = objects.admission_checks.get(name)
        if check is None:
            return f"there is no AdmissionCheck {quoted(name)}"
        if not check.is_active:
            return f"the AdmissionCheck {quoted(name)} is not active"
        if check.controller == _MULTIKUEUE and on_flavors and set(on_flavors) != flavors:
            return f"the MultiKueue check {quoted(name)} is for only some of its flavors"
        controllers.append(check.controller)
    if _MULTIKUEUE in controllers and controllers.count(_MULTIKUEUE) + controllers.count(_PROVISIONING) > 1:
        return "its MultiKueue check stands beside another, or beside one for provisioning"
    return None
