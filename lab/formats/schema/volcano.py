"""The schemas of the keys that a policy has for Volcano. What the lab passes over with a warning is allowed."""

from lab.formats.kubernetes.controllers import VOLCANO_RELEASES
from lab.formats.schema.shapes import BOOLEAN, TEXT, Schema, either, list_of, mapping, one_of
from lab.schedulers.volcano import settings as conf
from lab.schedulers.volcano.conf import ACTIONS, PLUGINS
from lab.schedulers.volcano.versions import SWITCHES, VERSIONS, Switch

RELEASES = [tag for tag in VOLCANO_RELEASES if tag not in VERSIONS]
_ACTIONS = (*ACTIONS, *conf.LEFT_OUT_ACTIONS)
_ACTION = rf"\s*({'|'.join(_ACTIONS)})\s*"
_NUMBERED = [version for version in (*VERSIONS, *RELEASES) if version[0].isdigit()]

SPELT_VERSIONS = [
    *VERSIONS,
    *RELEASES,
    *(prefix + version for prefix in ("v", "volcano-") for version in _NUMBERED),
    *(float(version) for version in _NUMBERED if version.count(".") == 1),
]


def _switch(switch: Switch) -> tuple[str, Schema]:
    about = "Of Volcano. " + " ".join(f"{value}: {words}." for value, words in switch.words.items())
    truths = [truth for word, truth in (("yes", True), ("no", False)) if word in switch.words]
    numbers = [int(word) for word in switch.words if word.isdigit()]
    return about, one_of([*switch.words, *truths, *numbers])


def _arguments() -> tuple[str, Schema]:
    """Volcano has many more than are modelled, so any other is let through."""
    known = {key: {"description": f"Of {name}."} | TEXT for name, keys in conf.ARGUMENTS.items() for key in keys}
    return "Its arguments, as Volcano takes them.", {"type": "object", "properties": known}


def _plugin() -> Schema:
    keys = {"name": ("The plugin.", one_of([*PLUGINS, *conf.LEFT_OUT_PLUGINS])), "arguments": _arguments()}
    keys |= dict.fromkeys(conf.FLAGS, ("Switches this part of the plugin on or off.", BOOLEAN))
    keys |= dict.fromkeys(conf.LEFT_OUT_FLAGS, ("The lab does not model this.", BOOLEAN))
    return mapping(keys) | {"required": ["name"]}


_IN_A_LINE = {"type": "string", "pattern": f"^{_ACTION}(,{_ACTION})*$"}
_CONFIGURATION = mapping({"name": ("The action.", one_of(_ACTIONS)), "arguments": _arguments()})

SWITCH_WORDS = {name: _switch(switch) for name, switch in SWITCHES.items()}
KEYS = {
    "actions": (
        "Of Volcano: the actions of a cycle, like `enqueue, allocate, backfill`.",
        either(_IN_A_LINE, list_of(one_of(_ACTIONS))),
    ),
    "tiers": (
        "Of Volcano: the plugins, tier by tier.",
        list_of(mapping({"plugins": ("The plugins of this tier.", list_of(_plugin()))})),
    ),
    "configurations": ("Of Volcano: arguments for actions.", list_of(_CONFIGURATION | {"required": ["name"]})),
    "metrics": ("Of Volcano: its source of metrics, which the lab does not model.", {"type": "object"}),
}
