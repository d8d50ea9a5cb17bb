"""The rules, one module for each family. docs/lint.md lists them.

A rule only has to be a good guess, as its trials decide. It must not suspect what an operator chose knowingly.
"""

from collections.abc import Callable, Iterable

from lab.commands.lint.rules import (
    actions,
    edl,
    jobs,
    kueue_objects,
    kueue_quotas,
    plugins,
    promises,
    shares,
    slips,
    tiers,
)
from lab.commands.lint.subject import Subject
from lab.commands.lint.suspicion import Suspicion

_FAMILIES = (promises, shares, jobs, actions, tiers, plugins, slips, kueue_objects, kueue_quotas, edl)
RULES: list[Callable[[Subject], Iterable[Suspicion]]] = [rule for family in _FAMILIES for rule in family.RULES]
