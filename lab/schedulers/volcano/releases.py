"""Which versions have each action, plugin and flag that no switch stands for."""

from lab.schedulers.volcano.versions import NEWEST, OLDEST, VERSIONS

_SPANS = {
    (OLDEST, "1.7"): ("enableNamespaceOrder",),
    ("0.4.2", NEWEST): ("enableBestNode",),
    ("1.5", "1.5"): ("elect", "reserve", "reservation"),
    ("1.5", NEWEST): (
        *("tdm", "task-topology", "numa-aware"),
        *("enableTargetJob", "enableReservedNodes", "enabledVictim", "EnabledClusterOrder"),
    ),
    ("1.6", NEWEST): ("shuffle", "extender", "rescheduling", "resourcequota", "usage"),
    ("1.7", NEWEST): ("cdp",),
    ("1.9", NEWEST): ("deviceshare", "pdb"),
    ("1.12", NEWEST): ("network-topology-aware", "enabledHyperNodeOrder"),
    ("1.13", NEWEST): ("resource-strategy-fit",),
    ("1.14", NEWEST): (
        *("enabledSubJobReady", "enabledSubJobPipelined", "enabledSubJobOrder", "enabledHyperNodeGradient"),
    ),
    ("1.15", NEWEST): ("gangpreempt", "gangreclaim"),
}
VERSIONS_WITH = {
    name: VERSIONS[VERSIONS.index(first) : VERSIONS.index(last) + 1]
    for (first, last), names in _SPANS.items()
    for name in names
}
SKIP_UNKNOWN_ACTIONS = ("1.12", "1.13")
"""The other versions refuse a conf that lists an action which they do not have."""


def lacks(version: str, name: str) -> bool:
    """Whether only other versions have it."""
    return version not in VERSIONS_WITH.get(name, VERSIONS)
