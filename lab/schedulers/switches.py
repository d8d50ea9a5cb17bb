"""One view of the schedulers whose versions differ by named switches. Values are as `--set` takes them."""

from dataclasses import asdict

from lab.model.policy import Policy
from lab.schedulers.edl import settings as edl
from lab.schedulers.edl.settings import Edl
from lab.schedulers.volcano.conf import Conf
from lab.schedulers.volcano.versions import SWITCHES


def switches_of(policy: Policy) -> dict[str, str]:
    """Empty for a scheduler that has no versions."""
    if policy.config_if(Edl):
        words = {name: ("off", "on")[value] for name, value in asdict(Edl.of(policy)).items() if name in edl.WORDS}
        return words | {"max_load": str(Edl.of(policy).max_load)}
    return Conf.of(policy).switches if policy.config_if(Conf) else {}


def meaning(switch: str, value: str) -> str:
    if switch == "max_load":
        return f"the autoscaler stays within {value} of the cluster"
    return (edl.WORDS[switch] if switch in edl.WORDS else SWITCHES[switch].words)[value]
