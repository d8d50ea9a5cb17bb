"""The lint rules for Kueue. docs/lint.md lists them."""

from lab.diagnosis.candidates import Linter
from lab.schedulers.kueue.lint import exposures, namespace_rules, node_rules, object_rules, quota_rules

LINTER = Linter(
    rules=(*object_rules.RULES, *namespace_rules.RULES, *quota_rules.RULES, *node_rules.RULES),
    exposures=exposures.EXPOSURES,
)
