"""A policy under later versions of its scheduler, and the switches in which they differ."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from lab.model.policy import Policy
from lab.schedulers.interface import Flips, Versions
from lab.schedulers.policies import named_choice, read_policy
from lab.schedulers.registry import scheduler_named

_UNVERSIONED = Versions(
    switches=lambda _: {}, meaning=lambda *_: "", flipped=lambda config, _: config, later=lambda *_: []
)


def versions_of(policy: Policy) -> Versions:
    return scheduler_named(policy.scheduler).versions or _UNVERSIONED


def switches_of(policy: Policy) -> dict[str, str]:
    return versions_of(policy).switches(policy.config)


def later_versions(policy: Policy) -> list[Policy]:
    return versions_of(policy).later(policy, lambda name: read_policy(named_choice(name)))


def flipped(policy: Policy, flips: Flips) -> Policy:
    return replace(policy, config=versions_of(policy).flipped(policy.config, flips))


def flips_between(one: Policy, other: Policy) -> dict[str, str]:
    """Empty unless they are versions of one scheduler."""
    before, after = switches_of(one), switches_of(other)
    return {name: value for name, value in after.items() if before.get(name, value) != value}


def fewest(flips: Flips, suffices: Callable[[Flips], bool], likely: Iterable[str] = ()) -> dict[str, str]:
    """One if one suffices, and otherwise some of which none can be left out. Empty if not even all do."""
    names: Sequence[str] = list(dict.fromkeys([*(name for name in likely if name in flips), *flips]))
    for name in names:
        if suffices({name: flips[name]}):
            return {name: flips[name]}
    kept = dict(flips)
    if not (kept and suffices(kept)):
        return {}
    for name in reversed(names):
        fewer = {other: value for other, value in kept.items() if other != name}
        kept = fewer if suffices(fewer) else kept
    return kept
