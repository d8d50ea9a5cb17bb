"""Reads and edits a Volcano conf, for the rules about one."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from lab.diagnosis.candidates import changed
from lab.diagnosis.lint_context import LintContext, SourceLocation
from lab.model.policy import Policy
from lab.schedulers.volcano.conf import Conf, Entry

PluginSlot = tuple[int, int]
"""A tier, and a position in it."""


def slots(conf: Conf, names: Collection[str], flag: str = "") -> dict[str, PluginSlot]:
    """The slots of those named plugins that the version has and whose flag is on, in the order they are asked."""
    return {
        entry.name: (tier, position)
        for tier, entries in enumerate(conf.tiers)
        for position, entry in enumerate(entries)
        if entry.name in names and conf.has(entry.name) and entry.flags.get(flag, True)
    }


def location_of(context: LintContext, slot: PluginSlot, *keys: str) -> SourceLocation:
    return context.chosen.location_of("tiers", slot[0], "plugins", slot[1], *keys)


def _mapped(policy: Policy, change: Callable[[PluginSlot, Entry], Sequence[Entry]]) -> Policy:
    tiers = (
        tuple(new for position, entry in enumerate(entries) for new in change((tier, position), entry))
        for tier, entries in enumerate(Conf.of(policy).tiers)
    )
    return changed(policy, tiers=tuple(filter(None, tiers)))


def replacing(policy: Policy, slot: PluginSlot, *entries: Entry) -> Policy:
    return _mapped(policy, lambda own, entry: entries if own == slot else [entry])


def without(policy: Policy, name: str) -> Policy:
    return _mapped(policy, lambda _, entry: [] if entry.name == name else [entry])


def flagged(policy: Policy, names: Collection[str], flag: str, value: bool) -> Policy:
    return _mapped(
        policy, lambda _, entry: [replace(entry, flags={**entry.flags, flag: value}) if entry.name in names else entry]
    )


def having(policy: Policy, name: str, flag: str) -> Policy:
    """The policy with the plugin's flag on. A plugin that is not listed is added to the first tier."""
    conf = Conf.of(policy)
    if conf.plugin(name):
        return flagged(policy, [name], flag, True)
    return changed(policy, tiers=((Entry(name), *(conf.tiers[0] if conf.tiers else ())), *conf.tiers[1:]))


def gathered(policy: Policy, names: Sequence[str], slot: PluginSlot) -> Policy:
    """The policy with the named plugins moved together, in that order, to the given slot."""
    conf = Conf.of(policy)
    entries = [entry for name in names if (entry := conf.plugin(name))]
    return _mapped(policy, lambda own, entry: entries if own == slot else [] if entry.name in names else [entry])
