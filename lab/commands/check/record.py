"""The caveats that cannot alter a verdict on what really happened."""

import re

from lab.model.trace import Caveat

_OF_DECISIONS = (
    r"Job field '(backoffLimit\w*|maxFailedIndexes|activeDeadlineSeconds|(podFailure|podReplacement|success)Policy)'",
    r"\w+ field '(suspend|stopPolicy)'",
    r"ClusterQueue field '(preemption|queueingStrategy|flavorFungibility)'",
    r"pods that end well before their job",
    r"the deactivation of a job|a job's maximum execution time|admission checks|weights that are not whole",
    r"a (priority|preemptionPolicy) per task|the policy '\w+' on '.*",
)
"""They bear on when pods start and stop, and the record tells that."""
_OF_PLACES = (
    r"Kueue's flavors|preferred pod affinity|pod set field 'topologyRequest'",
    r"pod field '(topologySpreadConstraints|schedulingGates|volumes)'",
)
"""They bear on where pods run. No record tells that, so only sums over nodes and flavors are judged."""
_SETTLED = re.compile("|".join((*_OF_DECISIONS, *_OF_PLACES)))


def is_settled_by_record(caveat: Caveat) -> bool:
    """Any other may hide a job, a request or a limit."""
    return not caveat.looks_meant and _SETTLED.fullmatch(caveat.subject) is not None
