"""The lint rules for Volcano. docs/lint.md lists them."""

from lab.diagnosis.candidates import Linter
from lab.model.units import CPU, MEMORY
from lab.schedulers.volcano.conf import Conf
from lab.schedulers.volcano.lint import conf_rules, group_rules, queue_rules, refusals, share_rules

LINTER = Linter(
    rules=(*share_rules.RULES, *conf_rules.RULES, *queue_rules.RULES, *group_rules.RULES, *refusals.RULES),
    unlimited_at_zero=(CPU, MEMORY),
    inherited_keys=lambda policy: {"version": Conf.of(policy).version},
)
