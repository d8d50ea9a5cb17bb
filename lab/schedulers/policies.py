"""Policies: bundled, in a file, or written in place."""

import contextlib
import functools
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import PlainValidator

from lab.formats import fields, python_policies
from lab.formats.bundled import bundled
from lab.formats.documents import Place, parse_json, read_documents, top_keys
from lab.formats.files import exists
from lab.formats.kubernetes.schedulers import ImpliedPolicy
from lab.formats.kubernetes.sections import parsed
from lab.formats.settings import Setting, nested
from lab.formats.speedups import read_speedup
from lab.formats.targets import read_target
from lab.formats.written import Entry
from lab.model import limits, units
from lab.model.errors import InputError, quoted, suggestion
from lab.model.hooks import BASES
from lab.model.invariants import INVARIANTS
from lab.model.policy import DISCIPLINES, PLACEMENTS, SCHEDULERS, Policy
from lab.model.scenario import PolicyChoice
from lab.schedulers.classic.settings import ClassicConfig
from lab.schedulers.edl import settings as edl_conf
from lab.schedulers.kueue import settings as kueue_conf
from lab.schedulers.kueue.settings import UNPROMISED
from lab.schedulers.recorded.settings import RecordedConfig
from lab.schedulers.strict.settings import StrictConfig
from lab.schedulers.volcano import settings as volcano_conf
from lab.schedulers.volcano.versions import NEWEST, policy_name

_MOST_LEVELS = 100
_MOST_BASES = 50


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


class PolicyEntry(fields.Entry):
    name: fields.Name | None = None
    about: fields.Text | None = None
    extends: fields.Name | None = None
    scheduler: Annotated[str, fields.one_of(*SCHEDULERS)] | None = None
    discipline: Annotated[str, fields.one_of(*DISCIPLINES)] | None = None
    placement: Annotated[str, fields.one_of(*PLACEMENTS)] | None = None
    thresholds: Annotated[tuple[int, ...], PlainValidator(_thresholds)] | None = None
    promote_after: Annotated[float, fields.number(0, 10**6)] | None = None
    target: Any = None
    restart: Annotated[str, fields.one_of("resume", "scratch")] | None = None
    restart_cost: fields.Duration | None = None
    waive: Annotated[dict[str, str], PlainValidator(_waivers)] | None = None
    speedup: Any = None
    reorder_every: fields.Duration | None = None
    parameters: Any = None  # of a policy in Python
    max_load: Any = None  # `edl_conf.py` reads this, and EDL's switches
    version: Any = None  # `volcano_conf.py` reads this and the rest
    switches: Any = None
    actions: Any = None
    tiers: Any = None
    configurations: Any = None
    metrics: Any = None
    fairSharing: Any = None
    waitForPodsReady: Any = None
    queue_defaults: Any = None


def is_policy(path: Path) -> bool:
    keys = top_keys(path)
    if "kind" in keys and not keys.isdisjoint(("data", "apiVersion")):
        return configures_a_scheduler(read_documents(path)[0])
    return path.suffix.lower() in (".conf", ".py") or not keys.isdisjoint(
        ("scheduler", "discipline", "extends", "tiers")
    )


def configures_a_scheduler(place: Place) -> bool:
    return kueue_conf.holds_configuration(place) or volcano_conf.conf_in(place) is not None


def named_choice(written: Any) -> PolicyChoice:
    """As `-p` gives it."""
    return PolicyChoice(str(written) if isinstance(written, Path) else written, "-p", None, (), Path())


def places_in(choice: PolicyChoice) -> dict[str, Place]:
    """Where `actions`, `tiers`, `version` and `max_load` are written, of those that are."""
    keys = _keys(Place(choice.written, choice.file, choice.line, choice.keys), choice.folder, ())
    return {key: place for key, place in keys.items() if isinstance(place, Place)}


def read_policy(choice: PolicyChoice, settings: Sequence[Setting] = ()) -> Policy:
    place = Place(choice.written, choice.file, choice.line, choice.keys)
    keys = _keys(place, choice.folder, ())
    if choice.under:
        own_name = {"name": keys["name"]} if choice.file == "-p" and "name" in keys else {}
        keys = _under(keys, _keys(Place(choice.under, choice.file), Path(), ())) | own_name
    for setting in (each for each in settings if each.section == "policy"):
        key, _, part = setting.path.partition(".")
        if "code" in keys and (key in keys["code"].parameters or key not in PolicyEntry.model_fields):
            key, part = "parameters", setting.path
        value = {key: {part: setting.value} if part else setting.value}
        edit = Place(nested(setting.path, setting.value) if key in kueue_conf.KEYS else value, setting.where)
        own = _keys(edit, Path(), ())
        if _rules(keys | own) != _rules(keys):
            keys = {each: value for each, value in keys.items() if each not in ("name", "about")}
        if "version" in own and keys.get("name") in bundled("policies"):
            keys = {each: value for each, value in keys.items() if each not in ("name", "about")}
        keys = _overlaid(keys, own)
        if setting.value is None:
            keys.pop(key, None)
    if _rules(keys) is None:
        raise place.error(f"the policy has no `discipline`; add one of {', '.join(DISCIPLINES)}, or `extends: NAME`")
    keys = _with_code(keys, keys.pop("parameters", ()))
    switches, max_load = keys.pop("switches", ()), keys.pop("max_load", None)
    if _rules(keys) == "edl":
        keys = _with_edl(keys, switches, max_load)
    elif max_load:
        raise max_load.error(f"only EDL takes this, and the policy is {_rules(keys)}; remove it, or use -p edl")
    elif switches and _rules(keys) != "volcano":
        raise switches[-1].error(
            f"only Volcano and EDL take this, and the policy is {_rules(keys)}; remove it, or use -p volcano or -p edl"
        )
    of_volcano = {key: keys.pop(key) for key in volcano_conf.KEYS if key in keys}
    layers = keys.pop("kueue", ())
    if _rules(keys) == "kueue":
        keys = _with_kueue(keys, layers, of_volcano.pop("version", None))
    elif layers:
        written = layers[0].place.at(*[key for key in kueue_conf.KEYS if key in layers[0].place.value][:1])
        raise written.error(f"only Kueue takes this, and the policy is {_rules(keys)}; remove it, or use -p kueue")
    if _rules(keys) == "volcano":
        return _volcano(keys, of_volcano, switches)
    for written in of_volcano.values():
        raise written.error(f"only Volcano takes this, and the policy is {_rules(keys)}; remove it, or use -p volcano")
    plain = {"strict": StrictConfig, "recorded": RecordedConfig}.get(_rules(keys), ClassicConfig)
    return Policy(**{"name": _rules(keys), "config": plain()} | keys)


def _under(keys: dict[str, Any], bundled_keys: dict[str, Any]) -> dict[str, Any]:
    """A bundled policy gives a configuration its name, its version, and for Kueue its fair sharing."""
    taken: dict[str, Any] = {key: bundled_keys[key] for key in ("name", "version", "kueue") if key in bundled_keys}
    return _overlaid({key: value for key, value in keys.items() if key != "about"}, taken)


def beside(chosen: PolicyChoice, own: PolicyChoice | None) -> PolicyChoice:
    """The name of a scheduler, beside the user's own configuration of it, means that configuration."""
    if own is None:
        return chosen
    if not _is_bundled(chosen):  # and a conf without a version takes that of the cluster's image
        takes_version = own.under and scheduler_of(chosen) == "volcano" and "version" not in places_in(chosen)
        return replace(chosen, under=own.under) if takes_version and scheduler_of(own) == "volcano" else chosen
    if _is_bundled(own):
        return chosen
    scheduler = scheduler_of(chosen)
    is_its = scheduler in ("volcano", "kueue") and scheduler == scheduler_of(own)
    return replace(own, under=chosen.written) if is_its else chosen


def scheduler_of(choice: PolicyChoice) -> str | None:
    if isinstance(choice, ImpliedPolicy):
        return choice.scheduler
    with contextlib.suppress(UnknownPolicyError):
        rules: str | None = _rules(
            _keys(Place(choice.written, choice.file, choice.line, choice.keys), choice.folder, ())
        )
        return rules
    return None


def _is_bundled(choice: PolicyChoice) -> bool:
    return isinstance(choice.written, str) and choice.written in bundled("policies")


def _with_code(keys: dict[str, Any], parameters: Sequence[Place]) -> dict[str, Any]:
    if "code" not in keys:
        for place in parameters:
            raise place.error("only a policy in Python has parameters; remove this, or extend one")
        return keys
    code, rules = keys["code"], _rules(keys)
    if rules == "volcano" or not (code.only_scores or rules in BASES):
        takes = "no hook" if rules == "volcano" else "only the hook `score`"
        raise InputError(f"{code.file}: extends: {rules} takes {takes}; extend one of {', '.join(BASES)}")
    return keys | {"code": python_policies.with_parameters(code, parameters)}


def _with_kueue(keys: dict[str, Any], layers: Sequence[kueue_conf.Layer], version: Place | None) -> dict[str, Any]:
    if version:
        kueue_conf.check_version(version)
    return keys | {"config": kueue_conf.read_configuration(layers), "waive": UNPROMISED | keys.get("waive", {})}


def _with_edl(keys: dict[str, Any], switches: Sequence[Place], max_load: Place | None) -> dict[str, Any]:
    waive = edl_conf.UNPROMISED | keys.get("waive", {})
    return {"placement": "spread"} | keys | {"config": edl_conf.read_edl(switches, max_load), "waive": waive}


def _volcano(keys: dict[str, Any], of_volcano: dict[str, Place], switches: Sequence[Place]) -> Policy:
    if switches:
        words = {name: word for place in switches for name, word in volcano_conf.read_switches(place).items()}
        of_volcano = of_volcano | {"switches": replace(switches[-1], value=words)}
    conf = volcano_conf.read_conf(of_volcano)
    unpromised = {
        "guarantee-kept": conf.switches["ceiling"] == "raw" and "its queues have no guarantee",
        "no-queue-overuse": conf.switches["admission"] == "none" and "its queues have no capability",
    }
    waive = {invariant: why for invariant, why in unpromised.items() if why} | keys.pop("waive", {})
    name = "volcano" if conf.version == NEWEST else policy_name(conf.version)
    return Policy(**{"name": name, "waive": waive, "config": conf} | keys)


def _rules(keys: dict[str, Any]) -> Any:
    """A policy that goes by other rules than its base does not keep the base's name."""
    return keys.get("discipline") if keys.get("scheduler", "classic") == "classic" else keys["scheduler"]


def _keys(place: Place, folder: Path, descendants: tuple[Path, ...]) -> dict[str, Any]:
    if isinstance(place.value, str):
        return _keys_of_file(find_policy(place, folder), place, descendants)
    if kueue_conf.holds_configuration(place):
        return _annotated({"scheduler": "kueue", "kueue": (kueue_conf.own_layer(place),)}, place, folder, descendants)
    if _is_config_map(place):
        return _annotated(_keys_of_conf(place, folder), place, folder, descendants)
    _refuse_other_schedulers(place)
    entry = fields.read_entry(PolicyEntry, place)
    own = {key: getattr(entry, key) for key in entry.model_fields_set - {"extends", *kueue_conf.KEYS}}
    if not place.value.keys().isdisjoint(kueue_conf.KEYS):
        own["kueue"] = (kueue_conf.Layer(place),)
    own |= {key: place.at(key) for key in own if key in volcano_conf.KEYS}
    if entry.switches is not None:
        own["switches"] = (place.at("switches"),)  # read in the end, when the scheduler is known
    if max_load := edl_conf.max_load_in(place):
        own["max_load"] = max_load
    if own.pop("parameters", None) is not None:
        own["parameters"] = (place.at("parameters"),)
    if entry.speedup is not None:
        own["speedup"] = read_speedup(place.at("speedup"))
    if entry.discipline and not entry.scheduler:
        own["scheduler"] = "classic"
    if entry.target is not None:
        own["target"] = read_target(place.at("target"), folder)
    if entry.extends is None:
        return own
    base = _keys(place.at("extends"), folder, descendants)
    if _rules(base | own) != _rules(base) or "version" in own:
        del base["name"]
    return _overlaid({key: value for key, value in base.items() if key != "about"}, own)


def _annotated(keys: dict[str, Any], place: Place, folder: Path, descendants: tuple[Path, ...]) -> dict[str, Any]:
    """A ConfigMap's `lab/policy` has the keys that the scheduler's own configuration has no place for."""
    text = place.at("metadata", "annotations", "lab/policy")
    if text.value is None:
        return keys
    written = replace(text, value=parse_json(parsed(text, fields.text), str(text)).value)
    parsed(written, fields.mapping)
    return _overlaid(keys, _keys(written, folder, descendants))


def _overlaid(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """Waivers add up, unless an empty `waive` clears them. So do switches, parameters and Kueue's keys."""
    keys = base | own | ({"waive": base.get("waive", {}) | own["waive"]} if own.get("waive") else {})
    for key in own.keys() & {"kueue", "parameters"}:
        keys[key] = base.get(key, ()) + own[key]
    if "switches" in base and "switches" in own and own["switches"][0].value:
        keys["switches"] = base["switches"] + own["switches"]
    return keys


def _is_config_map(place: Place) -> bool:
    """An item of a typed list has no `kind`."""
    return place.at("kind").value == "ConfigMap" or volcano_conf.conf_in(place) is not None


def _keys_of_conf(place: Place, folder: Path) -> dict[str, Any]:
    """Volcano's own file, or the ConfigMap around it. What it leaves out is empty, as it is to Volcano."""
    conf = volcano_conf.conf_in(place) if _is_config_map(place) else place
    if conf is None:
        raise place.at("data").error(
            f"this ConfigMap has no `volcano-scheduler.conf` or `{kueue_conf.DATA_KEY}`; name the scheduler's own"
        )
    if conf.at("actions").value is None:
        raise conf.at("actions").error("this is required; add it, like `actions: enqueue, allocate, backfill`")
    return {"scheduler": "volcano", "tiers": conf.at("tiers")} | _keys(conf, folder, ())


def _keys_of_file(path: Path, named_at: Place, descendants: tuple[Path, ...]) -> dict[str, Any]:
    if path.resolve() in descendants or len(descendants) > _MOST_BASES:
        raise named_at.error(f"{quoted(named_at.value)} extends itself in the end; remove one `extends`")
    if python_policies.is_python(path):
        return _keys_of_python(path, named_at, descendants)
    documents = read_documents(path)
    others = [str(each.at("kind").value) for each in _objects(documents) if not configures_a_scheduler(each)]
    documents = [each for each in _objects(documents) if configures_a_scheduler(each)] or documents
    if len(documents) != 1 or not isinstance(documents[0].value, dict):
        raise InputError(f"{path}: a policy file is one mapping, like `extends: easy`, or has one scheduler ConfigMap")
    document = documents[0]
    given = document.value.keys()
    if given.isdisjoint(("scheduler", "discipline", "extends")) and not given.isdisjoint(("actions", "tiers")):
        keys = _keys_of_conf(document, path.parent)
    else:
        keys = _keys(document, path.parent, (*descendants, path.resolve()))
    if others and volcano_conf.conf_in(document):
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
        items = document.at("items").value
        yield from (
            (document.at("items", index) for index in range(len(items))) if isinstance(items, list) else [document]
        )


def find_policy(place: Place, folder: Path) -> Path:
    known = bundled("policies")
    if place.value in known:
        return known[place.value]
    if place.value and exists(folder / place.value):
        return folder / str(place.value)
    if re.fullmatch(kueue_conf.VERSION_NAME, place.value):
        raise UnknownPolicyError(f"{place}: {kueue_conf.not_modelled(place.value)}")
    if re.fullmatch(volcano_conf.VERSION_NAME, place.value):
        raise UnknownPolicyError(f"{place}: {volcano_conf.not_modelled(place.value)}")
    raise UnknownPolicyError(
        f"{place}: there is no bundled policy or file {quoted(place.value)}; {suggestion(place.value, known)}"
    )


def _refuse_other_schedulers(place: Place) -> None:
    """Before any of their keys is taken for a misspelling."""
    scheduler = place.at("scheduler")
    if isinstance(scheduler.value, str) and scheduler.value not in SCHEDULERS:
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
