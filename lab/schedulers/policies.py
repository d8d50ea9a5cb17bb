"""Reads a policy that is bundled, in a file, or written in place, and hands its scheduler the keys that are its own.

A policy is first collected as a dict of keys. The shared keys are parsed at once. A scheduler's keys stay as places
until the end, because only then is it known which scheduler reads them.
"""

import functools
import itertools
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import PlainValidator, create_model

from lab.formats import fields, json_schema, python_policies
from lab.formats.bundled import bundled
from lab.formats.documents import Place, parse_json, read_documents, top_keys
from lab.formats.fields import optional
from lab.formats.files import exists
from lab.formats.flags import Setting, nested
from lab.formats.kube_scheduler_keys import KubeSchedulerEntry, read_kube_scheduler
from lab.formats.kubernetes.schedulers import ImpliedPolicy
from lab.formats.kubernetes.sections import parsed
from lab.formats.policy_values import ClassEntry, SpeedupEntry, read_speedup, read_target
from lab.formats.written import Entry
from lab.model import limits, units
from lab.model.errors import InputError, quoted, suggestion
from lab.model.invariants import INVARIANTS
from lab.model.kube_scheduler import overlaid
from lab.model.policy import BASES, DEFAULT_SCHEDULER, DISCIPLINES, PLACEMENTS, Policy, Traits
from lab.model.scenario import PolicyChoice
from lab.model.units import joined
from lab.schedulers.registry import NAMES, all_settings
from lab.schedulers.settings import Given, Layer, NativeFormat, Settings

_MOST_LEVELS = 100
_MOST_BASES = 50
_POLICY_MARKS = ("scheduler", "discipline", "extends")


def _thresholds(written: Any) -> tuple[int, ...]:
    listed = written if isinstance(written, list) else [written]
    thresholds = tuple(units.parse_time(fields.text(each), limits.DURATION_MS) for each in listed)
    if len(thresholds) > _MOST_LEVELS or any(low >= high for low, high in itertools.pairwise((0, *thresholds))):
        raise ValueError(f"write up to {_MOST_LEVELS} rising numbers of GPU-seconds above 0, like [3600, 36000]")
    return thresholds


def _waivers(written: Any) -> dict[str, str]:
    def reason(invariant: str, given: Any) -> str:
        units.parse_choice(invariant, INVARIANTS)
        return "no reason is given" if given is None else fields.text(given)

    listed = [written] if isinstance(written, str) else written
    waivers = fields.by_key(reason)(dict.fromkeys(map(fields.text, listed)) if isinstance(listed, list) else listed)
    return {invariant.strip().lower(): why for invariant, why in waivers.items()}


class UnknownPolicyError(InputError):
    """A name or a scheduler that this lab does not have."""


def _explained(choices: Mapping[str, str]) -> PlainValidator:
    return fields.scalar(functools.partial(units.parse_choice, choices=tuple(choices)), json_schema.one_of(choices))


_RESTARTS = {"resume": "All its progress.", "scratch": "Nothing."}
_THRESHOLDS = json_schema.either(json_schema.list_of(json_schema.DURATION), json_schema.DURATION)
_WAIVERS = json_schema.either(
    json_schema.mapping(dict.fromkeys(INVARIANTS, ("Why the policy never promised this.", json_schema.TEXT))),
    json_schema.list_of(json_schema.one_of(INVARIANTS)),
    json_schema.one_of(INVARIANTS),
)


class SharedKeys(fields.Entry):
    """The keys that belong to no single scheduler."""

    name: fields.Name | None = optional("The policy's name. Default: the file's.")
    about: fields.Text | None = optional("What it does.")
    extends: Annotated[str, fields.parser(fields.name, json_schema.defined("policy_name"))] | None = optional(
        "The policy to start from: a bundled name, or a path from this file."
    )
    scheduler: Annotated[str, fields.one_of(*NAMES)] | None = optional(
        "Whose rules it goes by. Default: classic, which takes a `discipline`."
    )
    discipline: Annotated[str, fields.one_of(*DISCIPLINES)] | None = optional(
        "The textbook order of jobs, under the scheduler `classic`."
    )
    placement: Annotated[str, _explained(PLACEMENTS)] | None = optional(
        "Which node a pod goes to. Volcano has its own scores instead."
    )
    thresholds: Annotated[tuple[int, ...], fields.parser(_thresholds, _THRESHOLDS)] | None = optional(
        "Of las: the rising GPU-seconds at which a job drops a level."
    )
    promote_after: Annotated[float, fields.number(0, 10**6)] | None = optional(
        "Of las: a job that has waited so many times as long as it ran returns to the top. 0 is never."
    )
    target: Annotated[Any, fields.read_later(str | list[ClassEntry])] | None = optional(
        "Of fgd: the pods to keep room for, as classes or a file. Default: the trace's."
    )
    kube_scheduler: Annotated[Any, fields.read_later(KubeSchedulerEntry)] | None = optional(
        "Of the placement kube-scheduler: settings that prevail over the cluster's KubeSchedulerConfiguration."
    )
    restart: Annotated[str, _explained(_RESTARTS)] | None = optional(
        "What a job keeps when it falls below its minimum. Default: resume."
    )
    restart_cost: fields.Duration | None = optional(
        "How long a restarted job runs before it makes progress. Default: 0."
    )
    grace: fields.Duration | None = optional(
        "How long an evicted or cancelled pod holds its node, for every job. Default: each job's own."
    )
    waive: Annotated[dict[str, str], fields.parser(_waivers, _WAIVERS)] | None = optional(
        "The invariants that the policy never promised, each with the reason."
    )
    speedup: Annotated[Any, fields.read_later(Literal["linear"] | SpeedupEntry)] | None = optional(
        "How fast an elastic job runs on fewer pods. Default: linear."
    )
    reorder_every: fields.Duration | None = optional(
        "Of a policy in Python: the time between two sortings of the waiting jobs."
    )
    parameters: Annotated[Any, fields.read_later(json_schema.by_name(json_schema.TEXT))] | None = optional(
        "Of a policy in Python: values for its parameters."
    )


_SETTINGS = all_settings()
_NATIVE_FORMATS = {name: each.native for name, each in _SETTINGS.items() if each.native}
_LAYERED_KEYS = [key for each in _SETTINGS.values() for key in each.layered_keys]
_SCHEDULERS_KEYS: dict[str, Any] = {key: (Any, None) for each in _SETTINGS.values() for key in each.keys.model_fields}
PolicyEntry = create_model("PolicyEntry", __base__=SharedKeys, **_SCHEDULERS_KEYS)


def is_policy(path: Path) -> bool:
    keys = top_keys(path)
    if "kind" in keys and not keys.isdisjoint(("data", "apiVersion")):
        return bool(native_in(read_documents(path)[0]))
    return path.suffix.lower() in (".conf", ".py") or not keys.isdisjoint((*_POLICY_MARKS, "tiers"))


def native_in(place: Place) -> tuple[str, NativeFormat, Place] | None:
    """If this object holds a scheduler's own configuration: that scheduler, the format, and the configuration."""
    return next(((name, each, found) for name, each in _NATIVE_FORMATS.items() if (found := each.find(place))), None)


def unknown_version(name: str) -> str | None:
    """Says what is modelled instead, if the name looks like a version of a scheduler."""
    return next(filter(None, (each.refuse_version(name) for each in _SETTINGS.values())), None)


def named_choice(written: Any) -> PolicyChoice:
    """As `-p` gives it."""
    return PolicyChoice(str(written) if isinstance(written, Path) else written, "-p", None, (), Path())


def _place_of(choice: PolicyChoice) -> Place:
    return Place(choice.written, choice.file, choice.line, choice.keys)


def places_in(choice: PolicyChoice) -> dict[str, Place]:
    """Where each of the scheduler's own keys was last written, except for switches and layered keys."""
    keys = _keys(_place_of(choice), choice.folder, ())
    return {key: place for key, place in keys.items() if isinstance(place, Place)}


def read_policy(choice: PolicyChoice, settings: Sequence[Setting] = ()) -> Policy:
    place = _place_of(choice)
    keys = _keys(place, choice.folder, ())
    if choice.under:
        own_name = {"name": keys["name"]} if choice.file == "-p" and "name" in keys else {}
        keys = _under(keys, _keys(Place(choice.under, choice.file), Path(), ())) | own_name
    for setting in (each for each in settings if each.section == "policy"):
        key, _, part = setting.path.partition(".")
        if "code" in keys and (key in keys["code"].parameters or key not in PolicyEntry.model_fields):
            key, part = "parameters", setting.path
        value = {key: {part: setting.value} if part else setting.value}
        edit = Place(nested(setting.path, setting.value) if key in _LAYERED_KEYS else value, setting.where)
        own = _keys(edit, Path(), ())
        if _rules(keys | own) != _rules(keys) or ("version" in own and keys.get("name") in bundled("policies")):
            keys = {each: value for each, value in keys.items() if each not in ("name", "about")}
        keys = _overlaid(keys, own)
        if setting.value is None:
            keys.pop(key, None)
    if _rules(keys) is None:
        raise place.error(f"the policy has no `discipline`; add one of {', '.join(DISCIPLINES)}, or `extends: NAME`")
    return _policy(keys)


def _policy(keys: dict[str, Any]) -> Policy:
    settings = _SETTINGS[keys.get("scheduler", DEFAULT_SCHEDULER)]
    _refuse_foreign_keys(keys, settings)
    given = Given(
        switches=keys.pop("switches", ()),
        layers=keys.pop("layers", ()),
        neighbours=keys.pop("neighbours", None),
        places={key: keys.pop(key) for key in _SCHEDULERS_KEYS if key in keys},
    )
    config = settings.read_config(given)
    keys = _with_code(keys, keys.pop("parameters", ()), config.traits)
    defaults: dict[str, Any] = {"name": _rules(keys), "waive": {}} | settings.defaults(config)
    keys["waive"] = defaults["waive"] | keys.get("waive", {})
    return Policy(config=config, **defaults | keys)


def _refuse_foreign_keys(keys: dict[str, Any], settings: Settings) -> None:
    """A key that only other schedulers take is an error, which names them."""
    places = {key: keys["switches"][-1] if key == "switches" else keys[key] for key in _SCHEDULERS_KEYS if key in keys}
    for layer in reversed(keys.get("layers", ())):
        own = [key for key in _LAYERED_KEYS if key in layer.place.value]
        places |= {own[0]: layer.place.at(own[0])} if own else {_LAYERED_KEYS[0]: layer.place}
    for key in (key for each in reversed(_SETTINGS.values()) for key in each.keys.model_fields if each.offers(key)):
        if key in places and key not in settings.keys.model_fields:
            takers = {name: each.title for name, each in _SETTINGS.items() if each.offers(key)}
            who = joined(list(takers.values())) + (" takes" if len(takers) == 1 else " take")
            flags = " or ".join(f"-p {name}" for name in takers)
            raise places[key].error(f"only {who} this, and the policy is {_rules(keys)}; remove it, or use {flags}")


def _under(keys: dict[str, Any], bundled_keys: dict[str, Any]) -> dict[str, Any]:
    """A bundled policy gives the user's configuration its name, its version and its layered keys."""
    taken: dict[str, Any] = {key: bundled_keys[key] for key in ("name", "version", "layers") if key in bundled_keys}
    return _overlaid({key: value for key, value in keys.items() if key != "about"}, taken)


def beside(chosen: PolicyChoice, own: PolicyChoice | None) -> PolicyChoice:
    """The name of a scheduler, given beside the user's own configuration of it, means that configuration."""
    if own is None:
        return chosen
    if not _is_bundled(chosen):
        return replace(chosen, under=own.under) if own.under and _takes_version(chosen, own) else chosen
    if _is_bundled(own):
        return chosen
    scheduler = scheduler_of(chosen)
    is_its = scheduler in _NATIVE_FORMATS and scheduler == scheduler_of(own)
    return replace(own, under=chosen.written) if is_its else chosen


def _takes_version(chosen: PolicyChoice, own: PolicyChoice) -> bool:
    """A configuration without a version takes that of the cluster's image."""
    scheduler = scheduler_of(chosen)
    has_versions = scheduler in _SETTINGS and _SETTINGS[scheduler].offers("version")
    return has_versions and "version" not in places_in(chosen) and scheduler_of(own) == scheduler


def scheduler_of(choice: PolicyChoice) -> str | None:
    if isinstance(choice, ImpliedPolicy):
        return choice.scheduler
    try:
        return _rules(_keys(_place_of(choice), choice.folder, ()))
    except UnknownPolicyError:
        return None


def _is_bundled(choice: PolicyChoice) -> bool:
    return isinstance(choice.written, str) and choice.written in bundled("policies")


def _with_code(keys: dict[str, Any], parameters: Sequence[Place], traits: Traits) -> dict[str, Any]:
    if "code" not in keys:
        for place in parameters:
            raise place.error("only a policy in Python has parameters; remove this, or extend one")
        return keys
    code, rules = keys["code"], _rules(keys)
    if not traits.uses_placement or not (code.only_scores or rules in BASES):
        takes = "only the hook `score`" if traits.uses_placement else "no hook"
        raise InputError(f"{code.file}: extends: {rules} takes {takes}; extend one of {', '.join(BASES)}")
    return keys | {"code": python_policies.with_parameters(code, parameters)}


def _rules(keys: dict[str, Any]) -> str | None:
    """A policy that goes by other rules than its base does not keep the base's name."""
    scheduler: str = keys.get("scheduler", DEFAULT_SCHEDULER)
    return keys.get("discipline") if scheduler == DEFAULT_SCHEDULER else scheduler


def _keys(place: Place, folder: Path, descendants: tuple[Path, ...]) -> dict[str, Any]:
    if isinstance(place.value, str):
        return _keys_of_file(find_policy(place, folder), place, descendants)
    if found := native_in(place):
        return _annotated(_keys_of_native(*found, folder), place, folder, descendants)
    if place.at("kind").value == "ConfigMap":
        data_keys = " or ".join(f"`{each.data_key}`" for each in _NATIVE_FORMATS.values())
        raise place.at("data").error(f"this ConfigMap has no {data_keys}; name the scheduler's own")
    _refuse_other_schedulers(place)
    entry = fields.read_entry(PolicyEntry, place)
    own = {key: getattr(entry, key) for key in entry.model_fields_set - {"extends", *_SCHEDULERS_KEYS}}
    own |= _schedulers_keys(place)
    if own.pop("parameters", None) is not None:
        own["parameters"] = (place.at("parameters"),)
    if entry.speedup is not None:
        own["speedup"] = read_speedup(place.at("speedup"))
    if entry.kube_scheduler is not None:
        own["kube_scheduler"] = read_kube_scheduler(place.at("kube_scheduler"))
    if entry.discipline and not entry.scheduler:
        own["scheduler"] = DEFAULT_SCHEDULER
    if entry.target is not None:
        own["target"] = read_target(place.at("target"), folder)
    if entry.extends is None:
        return own
    base = _keys(place.at("extends"), folder, descendants)
    if _rules(base | own) != _rules(base) or "version" in own:
        del base["name"]
    return _overlaid({key: value for key, value in base.items() if key != "about"}, own)


def _schedulers_keys(place: Place) -> dict[str, Any]:
    written = [key for key in _SCHEDULERS_KEYS if key not in _LAYERED_KEYS and place.at(key).value is not None]
    keys: dict[str, Any] = {key: (place.at(key),) if key == "switches" else place.at(key) for key in written}
    if not place.value.keys().isdisjoint(_LAYERED_KEYS):
        keys["layers"] = (Layer(place),)
    for each in _SETTINGS.values():
        keys |= each.find_keys(place)
    return keys


def _annotated(keys: dict[str, Any], place: Place, folder: Path, descendants: tuple[Path, ...]) -> dict[str, Any]:
    """A ConfigMap's `lab/policy` has the keys that the scheduler's own configuration has no place for."""
    text = place.at("metadata", "annotations", "lab/policy")
    if text.value is None:
        return keys
    written = replace(text, value=parse_json(parsed(text, fields.text), str(text)).value)
    parsed(written, fields.mapping)
    return _overlaid(keys, _keys(written, folder, descendants))


def _overlaid(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """Waivers add up, unless an empty `waive` clears them. So do switches, parameters, layers and scores."""
    keys = base | own | ({"waive": base.get("waive", {}) | own["waive"]} if own.get("waive") else {})
    for key in own.keys() & {"layers", "parameters"}:
        keys[key] = base.get(key, ()) + own[key]
    if "kube_scheduler" in own:
        keys["kube_scheduler"] = overlaid(base.get("kube_scheduler", {}), own["kube_scheduler"])
    if "switches" in base and "switches" in own and own["switches"][0].value:
        keys["switches"] = base["switches"] + own["switches"]
    return keys


def _keys_of_native(scheduler: str, native: NativeFormat, place: Place, folder: Path) -> dict[str, Any]:
    return {"scheduler": scheduler} | native.as_policy(place, lambda mapping: _keys(mapping, folder, ()))


def bare_format(written: Mapping[str, Any]) -> str | None:
    """The scheduler whose own configuration has some of these keys at its top."""
    return next((name for name, each in _NATIVE_FORMATS.items() if not written.keys().isdisjoint(each.bare_keys)), None)


def _keys_of_file(path: Path, named_at: Place, descendants: tuple[Path, ...]) -> dict[str, Any]:
    if path.resolve() in descendants or len(descendants) > _MOST_BASES:
        raise named_at.error(f"{quoted(named_at.value)} extends itself in the end; remove one `extends`")
    if python_policies.is_python(path):
        return _keys_of_python(path, named_at, descendants)
    documents = read_documents(path)
    others = [str(each.at("kind").value) for each in _objects(documents) if not native_in(each)]
    documents = [each for each in _objects(documents) if native_in(each)] or documents
    if len(documents) != 1 or not isinstance(documents[0].value, dict):
        raise InputError(f"{path}: a policy file is one mapping, like `extends: easy`, or has one scheduler ConfigMap")
    document = documents[0]
    if document.value.keys().isdisjoint(_POLICY_MARKS) and (name := bare_format(document.value)):
        keys = _keys_of_native(name, _NATIVE_FORMATS[name], document, path.parent)
    else:
        keys = _keys(document, path.parent, (*descendants, path.resolve()))
    if others and native_in(document):
        keys["neighbours"] = Place(list(dict.fromkeys(others)), str(path))
    return keys if document.at("name").value else keys | {"name": path.stem}


def _keys_of_python(path: Path, named_at: Place, descendants: tuple[Path, ...]) -> dict[str, Any]:
    if not python_policies.is_allowed(path, is_named_by_user=named_at.file == "-p"):
        raise UnknownPolicyError(
            f"{named_at}: {quoted(named_at.value)} is code, which would run with your rights; if you trust it, "
            f"name it with -p, or add --allow-code (from Python, set {python_policies.ALLOWANCE}=1)"
        )
    variables, code = python_policies.read_python(path)
    keys = _keys(variables, path.parent, (*descendants, path.resolve()))
    if "code" in keys:
        raise variables.at("extends").error("hooks do not add up; extend a policy that is not in Python")
    return keys | {"code": code} | ({} if variables.at("name").value else {"name": path.stem})


def _objects(documents: list[Place]) -> Iterator[Place]:
    for document in documents:
        if isinstance(items := document.at("items").value, list):
            yield from (document.at("items", index) for index in range(len(items)))
        else:
            yield document


def find_policy(place: Place, folder: Path) -> Path:
    known = bundled("policies")
    if place.value in known:
        return known[place.value]
    if place.value and exists(folder / place.value):
        return folder / str(place.value)
    if problem := unknown_version(place.value):
        raise UnknownPolicyError(f"{place}: {problem}")
    raise UnknownPolicyError(
        f"{place}: there is no bundled policy or file {quoted(place.value)}; {suggestion(place.value, known)}"
    )


def _refuse_other_schedulers(place: Place) -> None:
    """Before any of their keys is taken for a misspelling."""
    scheduler = place.at("scheduler")
    if isinstance(scheduler.value, str) and scheduler.value not in NAMES:
        raise UnknownPolicyError(
            f"{scheduler}: the scheduler {quoted(scheduler.value)} is not modelled; choose a policy with -p"
        )


@functools.lru_cache(maxsize=256)
def policy_as_written(policy: Policy) -> str | Entry:
    """A bundled name, or else the keys that differ from their defaults. It needs no other file but its code."""
    if policy.name in bundled("policies") and read_policy(named_choice(policy.name)).decides_as(policy):
        return policy.name
    keys = policy.as_written()
    rules: Entry = {key: keys[key] for key in ("scheduler", "discipline", "version") if key in keys}
    if policy.code:
        path = Path(policy.code.file).resolve()
        keys["extends"] = path.stem if bundled("policies").get(path.stem, Path()).resolve() == path else str(path)
        rules = {"extends": keys["extends"]}
    usual = read_policy(named_choice(rules)).as_written() | {"name": keys["name"], "about": keys["about"]}
    own = {key: value for key, value in keys.items() if value != usual.get(key) or key in ("actions", "tiers")}
    plain: Entry = json.loads(json.dumps(rules | own))
    return plain
