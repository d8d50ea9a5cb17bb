"""Makes the caches of preempt and reclaim, and works out from the conf what they may rely on."""

from collections.abc import Mapping
from itertools import groupby

from lab.kernel.events import Stage
from lab.kernel.inputs import Sizes
from lab.kernel.jit import NONE
from lab.schedulers.volcano.kernel.conf import Conf, ExtensionPoint, Is, Plugin
from lab.schedulers.volcano.kernel.eviction_state import (
    Borrowers,
    EvictionCaches,
    FailedTurns,
    NodeLog,
    Scope,
    VictimIndex,
)

MOST_PODS = 2**20  # at once, beyond which turns are not remembered
OFFERS = {
    Plugin.GANG: "surplus",
    Plugin.PRIORITY: "lower_priority",
    Plugin.PROPORTION: "borrowed",
    Plugin.CAPACITY: "borrowed",
}
"""What each plugin keeps to, the narrowest first."""
OLD_RULES = {
    "epsilon": Is.COARSE,
    "comparisons": Is.SMALL_SCALARS,
    "undo": Is.STALE_POD,
    "pipelining": Is.RELEASING,
}
"""From before preempt and reclaim are modelled. No turn is remembered under a switch that brings one back."""


def new_eviction_caches(
    sizes: Sizes, pods: int, conf: Conf, switches: Mapping[str, int], fast_paths: bool
) -> EvictionCaches:
    actions = conf.arrays["actions"].tolist()
    is_on = fast_paths and (Stage.PREEMPT in actions or Stage.RECLAIM in actions)
    nodes, queues = is_on * sizes.nodes, is_on * (sizes.queues + 1)
    rows = is_on * min(pods, MOST_PODS) * len(Scope)
    plugin, reclaimed = _quota_plugin(conf, switches), _offers(conf, switches, ExtensionPoint.RECLAIMABLE)
    first_reclaim = actions.index(Stage.RECLAIM) if Stage.RECLAIM in actions else len(actions)
    return EvictionCaches(
        node_log=NodeLog(
            head={"last_job": NONE}, nodes=nodes, touched=nodes, unsettled=nodes, ring=2 << nodes.bit_length()
        ),
        victim_index=VictimIndex(
            preempt=_offers(conf, switches, ExtensionPoint.PREEMPTABLE),
            reclaim=reclaimed | {"any_pod": reclaimed["any_pod"] or (reclaimed["borrowed"] and plugin == Plugin.END)},
            future_gpus=nodes,
            reclaimable_gpus=nodes,
            gpus=(queues + 1, nodes),
            exposure=(queues, nodes),
        ),
        borrowers=Borrowers(head={"plugin": plugin, "epoch": 1}, queues=queues, margins=(queues, sizes.resources)),
        shortlist={"role": NONE},
        failed_turns=FailedTurns(
            recording={
                "job": NONE,
                "is_on": is_on and all(switches[name] != old for name, old in OLD_RULES.items()),
                "has_simple_reclaim": _has_simple_reclaim(conf, switches),
                "sees_presence": sees_presence(conf, switches),
                "reclaims_last": Stage.PREEMPT not in actions[first_reclaim:],
            },
            allocated=sizes.resources,
            turns=rows,
            tries=rows,
            most_allowed=(rows, sizes.resources),
            least_refused=(rows, sizes.resources),
        ),
    )


def sees_presence(conf: Conf, switches: Mapping[str, int]) -> bool:
    """Whether reclaim can tell that a queue has had a scalar in this cycle, though it has none now."""
    is_tested = switches["share_victims"] == Is.GUARDED or switches["capacity_victims"] == Is.ABOVE
    return is_tested and Stage.RECLAIM in conf.arrays["actions"]


def _offers(conf: Conf, switches: Mapping[str, int], point: ExtensionPoint) -> dict[str, bool]:
    """A tier's victims are within the offer of each of its plugins that no later one can overrule."""
    chain = conf.arrays["chains"][point].tolist()
    tiers = [list(tier) for is_plugin, tier in groupby(chain, lambda each: each > Plugin.END_OF_TIER) if is_plugin]
    can_restart = switches["victim_tiers"] != Is.STICKY and not switches["empty_ends_tier"]
    offers = dict.fromkeys(("any_pod", *OFFERS.values()), False)
    for tier in tiers:
        # Once two plugins agree on no victim, the next one chooses alone.
        choosy = [place for place, plugin in enumerate(tier[:-1]) if plugin != Plugin.CONFORMANCE]
        binding = tier[choosy[-1] + 1 :] if can_restart and len(choosy) > 1 else tier
        offers[next((offer for plugin, offer in OFFERS.items() if plugin in binding), "any_pod")] = True
    return offers


def _quota_plugins(conf: Conf) -> list[Plugin]:
    chain = conf.arrays["chains"][ExtensionPoint.RECLAIMABLE]
    return [plugin for plugin in (Plugin.PROPORTION, Plugin.CAPACITY) if plugin in chain]


def _quota_plugin(conf: Conf, switches: Mapping[str, int]) -> Plugin:
    """The one plugin whose borrowers are followed. What a pod's queue deserves none of must not change by itself."""
    plugins = _quota_plugins(conf)
    is_shifting = (
        plugins == [Plugin.CAPACITY] and switches["cut_to_request"] and switches["capacity_victims"] != Is.ABOVE
    )
    return plugins[0] if len(plugins) == 1 and not is_shifting else Plugin.END


def _has_simple_reclaim(conf: Conf, switches: Mapping[str, int]) -> bool:
    asks_ancestors = conf.record("arguments")["ancestor_levels"] > 0 or (
        conf.record("listed")["tree"] and switches["reclaim_gate"] != Is.PREEMPTIVE
    )
    asks_others = any(
        switches[name] for name in ("unused_guarantees", "promises_not_held", "reclaims_until_allocatable")
    )
    is_followed = not _quota_plugins(conf) or _quota_plugin(conf, switches) != Plugin.END
    return is_followed and not (asks_ancestors or asks_others)
