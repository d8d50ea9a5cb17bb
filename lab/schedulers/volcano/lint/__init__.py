"""The lint rules for Volcano. docs/lint.md lists them."""

from lab.diagnosis.candidates import Linter
from lab.model.units import CPU, MEMORY
from lab.schedulers.volcano import causes
from lab.schedulers.volcano.conf import Conf
from lab.schedulers.volcano.lint import (
    conf_rules,
    eviction_exposures,
    group_rules,
    guarantee_exposures,
    queue_rules,
    reclaim_exposures,
    refusals,
    share_rules,
)

LINTER = Linter(
    rules=(*share_rules.RULES, *conf_rules.RULES, *queue_rules.RULES, *group_rules.RULES, *refusals.RULES),
    exposures={
        causes.LOST_CAPABILITY.name: guarantee_exposures.lost_capability,
        causes.EMPTY_GUARANTEE.name: guarantee_exposures.empty_guarantee,
        causes.SHARED_GUARANTEE.name: guarantee_exposures.shared_guarantee,
        causes.POD_SLOT_LOOP.name: eviction_exposures.pod_slot_loop,
        causes.SLOT_NOT_HELD.name: eviction_exposures.slot_not_held,
        causes.FALSE_NOMINATION.name: eviction_exposures.false_nomination,
        causes.VICTIM_RETURNS.name: eviction_exposures.victim_returns,
        causes.GANG_OVERRULED.name: eviction_exposures.gang_overruled,
        causes.GANG_NOT_ASKED.name: eviction_exposures.gang_not_asked,
        causes.STRANDED_GANG.name: eviction_exposures.stranded_gang,
        causes.BEST_EFFORT_GANG.name: eviction_exposures.best_effort_gang,
        **reclaim_exposures.EXPOSURES,
    },
    unlimited_at_zero=(CPU, MEMORY),
    inherited_keys=lambda policy: {"version": Conf.of(policy).version},
)
