"""Slips of the pen in Volcano's tiers, which it passes over without a word."""

from collections.abc import Iterator
from dataclasses import replace

from lab.commands.lint import probes
from lab.commands.lint.confs import Seat, changed, flagged, replacing, site_of
from lab.commands.lint.subject import Subject
from lab.commands.lint.suspicion import Suspicion, Trial
from lab.model.errors import quoted
from lab.model.policy import Policy
from lab.schedulers.volcano.conf import PLUGINS, Conf, Entry
from lab.schedulers.volcano.settings import meant
from lab.schedulers.volcano.versions import WITHOUT_EVICTION


def misspelt(subject: Subject) -> Iterator[Suspicion]:
    conf = subject.policy.config_if(Conf)
    for tier, entries in enumerate(conf.tiers if conf else ()):
        for position, entry in enumerate(entries):
            for keys, mend, mended in meant(entry):
                assert conf is not None
                flags = {key: value for key, value in mended.flags.items() if key not in entry.flags}
                if any(value != (key == "enableHierarchy") for key, value in flags.items() if value):
                    continue  # it only repeats the default
                kind = "plugin" if keys == ("name",) else "flag" if flags else "argument"
                what = f"the plugin {quoted(entry.name)}" if kind == "plugin" else f"{entry.name}'s {quoted(keys[-1])}"
                yield Suspicion(
                    f"misspelt-{kind}",
                    site_of(subject, (tier, position), *keys),
                    f"Volcano silently ignores {what}",
                    _rounds(subject.policy, conf, (tier, position), mended, next(iter(flags), ""), mend),
                    topic=f"{entry.name} {keys[-1]}",
                )


def _rounds(policy: Policy, conf: Conf, seat: Seat, mended: Entry, flag: str, mend: str) -> Iterator[list[Trial]]:
    for when, written in _settings(policy, conf, mended, flag):
        entry = Conf.of(written).tiers[seat[0]][seat[1]]
        kept = {key: value for key, value in entry.flags.items() if key not in conf.tiers[seat[0]][seat[1]].flags}
        right = replacing(written, seat, replace(mended, flags={**mended.flags, **kept}))
        yield [Trial(demo, None, when, mend, replace(demo, policy=right)) for demo in probes.survey(written)]


def _settings(policy: Policy, conf: Conf, mended: Entry, flag: str) -> Iterator[tuple[str, Policy]]:
    """The conf as it is, and then with what might hide the slip out of the way."""
    added = [
        each for each in ("preempt", "reclaim") if each not in conf.actions and conf.version not in WITHOUT_EVICTION
    ]
    needs = {"enablePreemptable": "preempt", "enableReclaimable": "reclaim", "enablePreemptive": "reclaim"}.get(flag)
    if needs not in added and flag != "enabledOverused":
        yield "", policy
    added, when = [each for each in added if needs in (None, each)], "once "
    if added and flag != "enabledOverused":
        policy = changed(policy, actions=(*conf.actions, *added))
        yield f"once the actions have {' and '.join(added)}, ", policy
        when = f"once the actions have {' and '.join(added)} and "
    if flag == "enabledOverused":
        yield "once enabledAllocatable is off too, ", flagged(policy, [mended.name], "enabledAllocatable", False)
    elif flag:
        others = [each for each in PLUGINS if each != mended.name]
        yield f"{when}the other plugins have it off, ", flagged(policy, others, flag, False)


RULES = [misspelt]
