"""The values of a policy, and of a scheduler's own configuration."""

from lab.formats.change.values import Keys, Values, children, hidden, named, shown
from lab.formats.documents import Place
from lab.model.errors import quoted
from lab.schedulers.kueue import settings as configuration
from lab.schedulers.policies import PolicyEntry
from lab.schedulers.volcano import settings as volcano_conf
from lab.schedulers.volcano.conf import ACTIONS, METRICS_SOURCE, PLUGINS

_FREE_TEXT = ("name", "about")
_NOT_OF_PODS_READY = ("blockAdmission", "backoffLimitCount")


def of_policy(place: Place, keys: Keys) -> Values:
    """The lab's own file, or `volcano-scheduler.conf`."""
    if not isinstance(place.value, dict):
        yield from shown(place, keys)
        return
    if not place.value.keys().isdisjoint(("kind", "data")):
        yield from of_configuration(place, keys)
        return
    for inner, own in children(place, keys):
        if own[-1] == "tiers":
            for tier, at in children(inner, own):
                yield from _entries(tier.at("plugins"), (*at, "plugins"))
        elif own[-1] == "configurations":
            yield from _entries(inner, own)
        elif own[-1] == "metrics":
            yield own, hidden(inner, METRICS_SOURCE)
        elif own[-1] in PolicyEntry.model_fields and own[-1] not in _FREE_TEXT:
            yield from shown(inner, own)


def of_configuration(place: Place, keys: Keys) -> Values:
    """A scheduler's ConfigMap, or Kueue's Configuration."""
    if (more := place.at("metadata", "annotations", "lab/policy")).value:
        yield (*keys, "lab/policy"), hidden(more)
    if conf := volcano_conf.conf_in(place):
        yield from of_policy(conf, keys)
    elif configuration.holds_configuration(place):
        yield from _of_kueue(configuration.own_layer(place).place, keys)


def _entries(listed: Place, keys: Keys) -> Values:
    yield from named(listed, keys)
    for entry, own in children(listed, keys):
        if own[-1] not in (*PLUGINS, *ACTIONS):
            yield own, hidden(entry, f"the plugin {own[-1]}")
            continue
        yield from named(entry, own)
        flags = [each for each in children(entry, own) if each[1][-1] != "arguments"]
        for inner, at in (*flags, *children(entry.at("arguments"), own)):
            is_read = volcano_conf.is_read(own[-1], at[-1]) and (own[-1], at[-1]) != ("drf", "enableHierarchy")
            yield from shown(inner, at) if is_read else [(at, hidden(inner, f"{own[-1]}'s {at[-1]}"))]


def _of_kueue(place: Place, keys: Keys) -> Values:
    for inner, own in children(place, keys):
        if own[-1] in configuration.KEYS:
            yield own, hidden(Place(inner.value is not None, inner.file, inner.line))
            for at, value in shown(inner, own):
                yield at, hidden(value.place, _setting(at[-1])) if at[-1] in _NOT_OF_PODS_READY else value
        elif own[-1] == "integrations" or own[-1] not in configuration.HARMLESS:
            yield own, hidden(inner, _setting(own[-1]))


def _setting(key: str) -> str:
    return f"Kueue's setting {quoted(key)}"
