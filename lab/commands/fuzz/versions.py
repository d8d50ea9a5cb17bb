"""A scheduler's later versions, and the switches that lead from one policy to another."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from lab.model.policy import Policy
from lab.schedulers.edl import settings as edl
from lab.schedulers.edl.settings import Edl
from lab.schedulers.policies import named_choice, read_policy
from lab.schedulers.switches import switches_of
from lab.schedulers.volcano.conf import Conf, installed
from lab.schedulers.volcano.versions import VERSIONS, policy_name

Flips = Mapping[str, str]


def later_versions(policy: Policy) -> list[Policy]:
    """With the policy's own conf, unless that is just what its version installs."""
    if policy.config_if(Edl):
        bundled = [read_policy(named_choice(name)) for name in edl.VERSIONS]
        own = switches_of(policy)
        nearest = max(bundled, key=lambda each: len(switches_of(each).items() & own.items()))
        return [replace(policy, name=each.name, config=each.config) for each in bundled[bundled.index(nearest) + 1 :]]
    if not (conf := policy.config_if(Conf)):
        return []
    later = []
    for version in VERSIONS[VERSIONS.index(conf.version) + 1 :]:
        actions, tiers = (
            installed(version) if (conf.actions, conf.tiers) == installed(conf.version) else (conf.actions, conf.tiers)
        )
        waive = read_policy(named_choice(policy_name(version))).waive
        own_conf = replace(conf, version=version, actions=actions, tiers=tiers)
        later.append(replace(policy, name=policy_name(version), config=own_conf, waive=waive))
    return later


def flipped(policy: Policy, flips: Flips) -> Policy:
    if policy.config_if(Conf):
        return replace(policy, config=replace(Conf.of(policy), flipped={**Conf.of(policy).flipped, **flips}))
    values = {name: float(value) if name == "max_load" else value == "on" for name, value in flips.items()}
    return replace(policy, config=replace(Edl.of(policy), **values))  # type: ignore[arg-type]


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
