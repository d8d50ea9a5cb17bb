"""Reads the keys of a policy that are Volcano's: its version and switches, and `volcano-scheduler.conf`."""

import contextlib
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from lab.formats import fields
from lab.formats.compared_values import Keys, Values, children, hidden, named, shown
from lab.formats.documents import Place
from lab.formats.kubernetes.controllers import VOLCANO_RELEASES, conf_in
from lab.formats.kubernetes.sections import parsed
from lab.model import units
from lab.model.errors import nearest, quoted, suggestion
from lab.schedulers.settings import Given, NativeFormat, Settings
from lab.schedulers.volcano.arguments import refuse_mistyped, why_ignored
from lab.schedulers.volcano.conf import (
    ACTIONS,
    METRICS_SOURCE,
    PLUGINS,
    Conf,
    Entry,
    LeftOut,
    Tiers,
    installed,
)
from lab.schedulers.volcano.keys import (
    ARGUMENTS,
    FLAGS,
    LEFT_OUT_ACTIONS,
    LEFT_OUT_FLAGS,
    LEFT_OUT_PLUGINS,
    VolcanoKeys,
    parse_factor,
    parse_weight,
)
from lab.schedulers.volcano.releases import SKIP_UNKNOWN_ACTIONS, lacks
from lab.schedulers.volcano.versions import NEWEST, SWITCHES, VERSIONS, WITHOUT_EVICTION, policy_name, switches_of

MOST_ENTRIES = 100

_LIKENESS, _SLIP = 0.85, 0.75
_PER_RESOURCE = "binpack.resources."

Value = TypeVar("Value")


def _version(place: Place) -> str:
    written = _read(place, str).strip()
    version = re.sub(r"^(volcano-)?v?", "", written).replace("kube-batch-v", "kube-batch-")
    if version in VERSIONS or version in VOLCANO_RELEASES:
        return VOLCANO_RELEASES.get(version, version)
    hint = "; for 1.10, write it in quotes" if version == "1.1" else ""
    raise place.error(_not_modelled(written) + hint)


def _not_modelled(written: str) -> str:
    def numbers(version: str) -> tuple[int, ...]:
        return ("kube-batch" not in version, *map(int, re.findall(r"[0-9]{1,9}", version)))

    before = [each for each in VERSIONS if numbers(each) <= numbers(written)][-1:]
    after = [each for each in VERSIONS if numbers(each) > numbers(written)][:1]
    near = " and ".join(before + after if len(numbers(written)) > 1 else VERSIONS[-2:])
    return f"the version {quoted(written)} is not modelled; the nearest that are: {near}"


def _switches(place: Place) -> dict[str, str]:
    def value(name: str, written: Any) -> str:
        if name not in SWITCHES:
            raise ValueError(f"there is no switch {quoted(name)}; {suggestion(name, SWITCHES)}")
        word = fields.text(written).strip().lower()
        return units.parse_choice({"true": "yes", "false": "no"}.get(word, word), list(SWITCHES[name].words))

    return {name: parsed(place.at(name), partial(value, name)) for name in parsed(place, fields.mapping)}


def read_conf(given: Given) -> Conf:
    keys = given.places
    flipped = {name: word for place in given.switches for name, word in _switches(place).items()}
    version = _version(keys["version"]) if "version" in keys else NEWEST
    actions, tiers = installed(version)
    entry = partial(_entry, rule=switches_of(version, flipped)["arguments"])
    conf = Conf(
        version,
        _actions(keys["actions"], version) if "actions" in keys else actions,
        _tiers(keys["tiers"], entry) if "tiers" in keys else tiers,
        tuple(map(entry, _listed(keys["configurations"]))) if "configurations" in keys else (),
        flipped,
    )
    left_out = dict(_left_out(conf)) | ({METRICS_SOURCE: LeftOut()} if "metrics" in keys else {})
    warnings = [*_warnings(conf), *_about_the_file(given)]
    return replace(conf, unmodelled=left_out, warnings=tuple(dict.fromkeys(warnings)))


def _about_the_file(given: Given) -> Iterator[str]:
    keys = given.places
    if place := given.neighbours:
        yield f"{place.file}: -p takes its ConfigMap, and no {' or '.join(place.value)}; give it with --cluster too"
    if "version" not in keys and "actions" in keys and "kube-batch" in Path(keys["actions"].file).name:
        yield f"{keys['actions'].file}: this runs under Volcano {NEWEST}; for kube-batch, set policy.version"


def _read(place: Place, parse: Callable[[str], Value]) -> Value:
    return parsed(place, lambda written: parse(fields.text(written)))


def _listed(place: Place) -> list[Place]:
    if not isinstance(place.value, list | None):
        raise place.error("write a list here, like [a, b]")
    if len(place.value or ()) > MOST_ENTRIES:
        raise place.error(f"this is longer than the limit of {MOST_ENTRIES} entries; shorten it")
    return [place.at(index) for index in range(len(place.value or ()))]


def _actions(place: Place, version: str) -> tuple[str, ...]:
    listed = place if isinstance(place.value, list) else replace(place, value=_read(place, str).split(","))
    actions = tuple(_read(each, str).strip() for each in _listed(listed))
    for action in actions:
        if action not in ACTIONS + LEFT_OUT_ACTIONS:
            raise place.error(f"there is no action {quoted(action)}; {suggestion(action, ACTIONS)}")
        if lacks(version, action) and version not in SKIP_UNKNOWN_ACTIONS:
            raise place.error(f"{policy_name(version)} has no action {action}, and refuses this conf; remove it")
    refused = [action for action in ("preempt", "reclaim") if action in actions]
    if refused and version in WITHOUT_EVICTION:
        raise place.error(
            f"{' and '.join(refused)}: not modelled for {policy_name(version)}; remove from `actions`, or use 1.5"
        )
    return actions


def _tiers(place: Place, entry: Callable[[Place], Entry]) -> Tiers:
    for tier in _listed(place):
        for key in parsed(tier, fields.mapping).keys() - {"plugins"}:
            raise tier.at(key).error(f"unknown key {quoted(key)}; a tier has only `plugins`")
    return tuple(tuple(map(entry, _listed(tier.at("plugins")))) for tier in _listed(place))


def _entry(place: Place, rule: str) -> Entry:
    """`rule` is the switch `arguments`."""
    given = {key: place.at(key) for key, value in parsed(place, fields.mapping).items() if value is not None}
    name, written = parsed(place.at("name"), fields.name), given.pop("arguments", Place({}, place.file))
    flags = {
        key: _read(flag, units.parse_boolean) if key in FLAGS else _unread(name, key, flag.value)
        for key, flag in given.items()
        if key != "name"
    }
    readers = {key: _reader(name, key) for key in parsed(written, fields.mapping)}
    fixes = {key: fix for key, read in readers.items() if read and (fix := why_ignored(written, key, read, rule))}
    mistyped = {key: (_as_meant(written.at(key), readers[key]), fix) for key, fix in fixes.items()}
    arguments = {
        key: _read(written.at(key), read) if read else _unread(name, key, written.value[key])
        for key, read in readers.items()
        if key not in mistyped
    }
    return Entry(name, flags, arguments, mistyped)


def _as_meant(place: Place, read: Any) -> Any:
    """A fraction where a whole number belongs is rounded."""
    if read is units.parse_boolean or read is parse_factor:
        return _read(place, read)
    return _read(place, lambda text: read(str(round(parse_factor(text)))))


def _unread(name: str, key: str, value: Any) -> Any:
    """Only a switch keeps its value, or a misspelt key whose value the right one would take."""
    like = _closest(key, tuple(ARGUMENTS.get(name, ()))) or key
    for read in filter(None, (units.parse_boolean, _reader(name, like))):
        with contextlib.suppress(ValueError):
            read(fields.text(value))
            return value
    return ""


def _is_read(name: str, key: str) -> bool:
    """Whether the lab reads this flag or argument of a plugin or an action."""
    return name in (*PLUGINS, *ACTIONS) and (key in FLAGS or _reader(name, key) is not None)


def _reader(name: str, key: str) -> Callable[[str], Any] | None:
    return parse_weight if name == "binpack" and key.startswith(_PER_RESOURCE) else ARGUMENTS.get(name, {}).get(key)


def _left_out(conf: Conf) -> Iterator[tuple[str, LeftOut]]:
    """Names what the lab does not read in a conf, each with a hint if it looks like a typo."""

    def if_lacking(name: str) -> LeftOut:
        if not lacks(conf.version, name):
            return LeftOut()
        return LeftOut(is_ignored_upstream=True, remark=f", as {policy_name(conf.version)} does not have it")

    yield from ((f"the action {action}", if_lacking(action)) for action in conf.actions if action not in ACTIONS)
    plugins = [(entry, "the plugin", PLUGINS, LEFT_OUT_PLUGINS) for tier in conf.tiers for entry in tier]
    actions = [(entry, "the configuration of", ACTIONS, LEFT_OUT_ACTIONS) for entry in conf.configurations]
    for entry, kind, known, left_out in (*plugins, *actions):
        if entry.name not in known:
            yield (
                f"{kind} {entry.name}",
                if_lacking(entry.name) if entry.name in left_out else _ignored(entry.name, known),
            )
            continue
        for flag in (flag for flag in entry.flags if flag not in FLAGS):
            yield f"{entry.name}'s {flag}", if_lacking(flag) if flag in LEFT_OUT_FLAGS else _ignored(flag, FLAGS)
        for key in (key for key in entry.arguments if not _reader(entry.name, key)):
            like = get_close_matches(key[:200], ARGUMENTS.get(entry.name, {}), 1, _LIKENESS)
            is_typo = any(keys == ("arguments", key) for keys, *_ in meant(entry))
            yield (
                f"{entry.name}'s argument {key}",
                LeftOut(is_ignored_upstream=is_typo, remark=f"; did you mean {like[0]}?" if like else ""),
            )
        if entry.name == "drf" and entry.flags.get("enableHierarchy"):
            yield "drf's enableHierarchy", LeftOut()


def _warnings(conf: Conf) -> Iterator[str]:
    """What Volcano itself would pass over."""
    name, switches = policy_name(conf.version), conf.switches
    missing_flags = ["enabledOverused", "enabledAllocatable"] if switches["queue_flags"] == "no" else []
    missing_flags += ["enablePreemptive"] if switches["reclaim_gate"] == "allocatable" else []
    for entry in (entry for tier in conf.tiers for entry in tier):
        if entry.name in PLUGINS and not conf.has(entry.name):
            yield f"{name} has no plugin {entry.name}, and ignores it"
        for flag in entry.flags:
            if flag in missing_flags:
                yield f"{name} has no flag {flag}, and ignores it"
    for entry in (*(entry for tier in conf.tiers for entry in tier), *conf.configurations):
        for key, (_, fix) in entry.mistyped.items():
            yield f"{name} ignores {entry.name}'s argument {key} as it is written, and so does the lab; {fix}"
    weighted = [each.strip() for each in conf.argument("binpack", "binpack.resources", "").split(",")]
    for key in (conf.plugin("binpack") or Entry("")).arguments:
        if key.startswith(_PER_RESOURCE) and key.removeprefix(_PER_RESOURCE) not in weighted:
            yield f"binpack ignores {quoted(key)}, since `binpack.resources` does not list that resource"
    capacity = conf.plugin("capacity") or Entry("")
    groups, filters = (conf.plugin(each) or Entry("") for each in ("nodegroup", "predicates"))
    ignored = {
        "nodegroup's strict": "strict" in groups.arguments and switches["nodegroup"] == "basic",
        "nodegroup's enableHierarchy": groups.flags.get("enableHierarchy") and switches["nodegroup"] == "basic",
        "enablePreferredOrder": groups.arguments.get("enablePreferredOrder") and switches["nodegroup"] != "ordered",
        "switching off a filter": False in filters.arguments.values() and switches["predicate_flags"] == "no",
        "the action enqueue": "enqueue" in conf.actions and switches["admission"] == "none",
        "enableHierarchy": capacity.flags.get("enableHierarchy") and not conf.is_tree,
        "ancestorReclaimLevel": capacity.arguments.get("ancestorReclaimLevel")
        and not (conf.is_tree and switches["ancestor_reclaim"] == "yes"),
        "enqueue's overcommit-factor": switches["admission"] != "builtin"
        and any(each.name == "enqueue" and "overcommit-factor" in each.arguments for each in conf.configurations),
        "sla without sla-waiting-time": conf.plugin("sla") and not conf.argument("sla", "sla-waiting-time", None),
        "proportion's enableHierarchy": (conf.plugin("proportion") or Entry("")).flags.get("enableHierarchy"),
        "mostrequested.weight": switches["scores"] == "ten" and conf.argument("nodeorder", "mostrequested.weight", 0),
    }
    yield from (f"{what} has no effect here under {name}" for what, is_ignored in ignored.items() if is_ignored)


def meant(entry: Entry) -> Iterator[tuple[tuple[str, ...], str, Entry]]:
    """For each typo in a plugin's entry: its keys, the fix, and the entry as it was probably meant."""
    flags, arguments = dict(entry.flags), dict(entry.arguments)
    if entry.name not in PLUGINS:
        if entry.name not in LEFT_OUT_PLUGINS and (name := _closest(entry.name, PLUGINS)):
            yield ("name",), f"write {name}", replace(entry, name=name)
        return
    for key, (value, fix) in entry.mistyped.items():
        yield ("arguments", key), fix, replace(entry, arguments=arguments | {key: value})
    strays: list[tuple[tuple[str, ...], str]] = [((key,), key) for key in flags if key not in FLAGS + LEFT_OUT_FLAGS]
    strays += [(("arguments", key), key) for key in arguments if not _reader(entry.name, key)]
    for keys, key in strays:
        parts = {"flags": dict(flags), "arguments": dict(arguments)}
        was = "flags" if len(keys) == 1 else "arguments"
        like, value = _closest(key, (*FLAGS, *ARGUMENTS.get(entry.name, ()))), parts[was].pop(key)
        part = "flags" if like in FLAGS else "arguments"
        if like is None or like in parts[part]:
            continue
        try:
            parts[part][like] = (_reader(entry.name, like) or units.parse_boolean)(fields.text(value))
        except ValueError:
            continue
        where = "" if part == was else " beside `name`" if part == "flags" else " under `arguments`"
        yield keys, f"write {like}{where}", Entry(entry.name, **parts)
    listed = [each.strip() for each in arguments.get("binpack.resources", "").split(",") if each.strip()]
    for key in (key for key in arguments if entry.name == "binpack" and key.startswith(_PER_RESOURCE)):
        if (resource := key.removeprefix(_PER_RESOURCE)) not in listed:
            whole = replace(entry, arguments=arguments | {"binpack.resources": ", ".join([*listed, resource])})
            yield ("arguments", key), f"list {resource} in binpack.resources", whole


def _closest(word: str, known: tuple[str, ...]) -> str | None:
    """Stricter than a hint has to be, and blind to capitals."""
    lowered = {each.lower(): each for each in known}
    return next((lowered[each] for each in get_close_matches(word[:200].lower(), lowered, 1, _SLIP)), None)


def _ignored(word: str, known: tuple[str, ...]) -> LeftOut:
    like = nearest(word, known)
    return LeftOut(is_ignored_upstream=True, remark=f"; did you mean {like}?" if like else "")


def _defaults(conf: Conf) -> dict[str, Any]:
    unpromised = {
        "guarantee-kept": conf.switches["ceiling"] == "raw" and "its queues have no guarantee",
        "no-queue-overuse": conf.switches["admission"] == "none" and "its queues have no capability",
    }
    waive = {invariant: why for invariant, why in unpromised.items() if why}
    return {"waive": waive} | ({} if conf.version == NEWEST else {"name": policy_name(conf.version)})


def _as_policy(conf: Place, read_mapping: Callable[[Place], dict[str, Any]]) -> dict[str, Any]:
    """Tiers that Volcano's own file leaves out are empty, as they are to Volcano."""
    if conf.at("actions").value is None:
        raise conf.at("actions").error("this is required; add it, like `actions: enqueue, allocate, backfill`")
    refuse_mistyped(conf)
    return {"tiers": conf.at("tiers")} | read_mapping(conf)


def _compare_tiers(tiers: Place, keys: Keys) -> Values:
    for tier, own in children(tiers, keys):
        yield from _compare_entries(tier.at("plugins"), (*own, "plugins"))


def _compare_entries(listed: Place, keys: Keys) -> Values:
    yield from named(listed, keys)
    for entry, own in children(listed, keys):
        if own[-1] not in (*PLUGINS, *ACTIONS):
            yield own, hidden(entry, f"the plugin {own[-1]}")
            continue
        yield from named(entry, own)
        flags = [each for each in children(entry, own) if each[1][-1] != "arguments"]
        for inner, at in (*flags, *children(entry.at("arguments"), own)):
            is_read = _is_read(own[-1], at[-1]) and (own[-1], at[-1]) != ("drf", "enableHierarchy")
            yield from shown(inner, at) if is_read else [(at, hidden(inner, f"{own[-1]}'s {at[-1]}"))]


SETTINGS = Settings(
    title="Volcano",
    keys=VolcanoKeys,
    read_config=read_conf,
    defaults=_defaults,
    native=NativeFormat(
        data_key="volcano-scheduler.conf", find=conf_in, as_policy=_as_policy, bare_keys=("actions", "tiers")
    ),
    refuse_version=lambda name: _not_modelled(name) if re.fullmatch(r"(volcano|kube-batch)-v?[0-9.]+", name) else None,
    compare={
        "tiers": _compare_tiers,
        "configurations": _compare_entries,
        "metrics": lambda place, keys: iter([(keys, hidden(place, METRICS_SOURCE))]),
    },
)
