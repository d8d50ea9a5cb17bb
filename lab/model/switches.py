"""One view of the schedulers whose versions differ by named switches. Values are as `--set` takes them."""

from dataclasses import asdict

from lab.model import edl
from lab.model.policy import Policy
from lab.model.volcano.versions import SWITCHES


def switches_of(policy: Policy) -> dict[str, str]:
    """Empty for a scheduler that has no versions."""
    if policy.edl:
        words = {name: ("off", "on")[value] for name, value in asdict(policy.edl).items() if name in edl.WORDS}
        return words | {"max_load": str(policy.edl.max_load)}
    return policy.volcano.switches if policy.volcano else {}


def meaning(switch: str, value: str) -> str:
    if switch == "max_load":
        return f"the autoscaler stays within {value} of the cluster"
    return (edl.WORDS[switch] if switch in edl.WORDS else SWITCHES[switch].words)[value]
