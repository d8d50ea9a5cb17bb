"""Volcano's getters take an argument only if YAML gives it the type that they want. Otherwise the default stands."""

import re
from collections.abc import Callable
from typing import Any

from lab.formats import fields
from lab.formats.documents import Keyed, Place
from lab.model import units
from lab.schedulers.volcano.keys import parse_factor

_WHOLE = re.compile(r"[-+]?[0-9]+")
_FRACTION = re.compile(r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|[-+]?[0-9]+e[-+]?[0-9]+", re.IGNORECASE)
_TRUTHS_OF_GO = ("1", "t", "T", "true", "True", "TRUE", "0", "f", "F", "false", "False", "FALSE")


def why_ignored(arguments: Place, key: str, read: Callable[[str], Any], rule: str) -> str | None:
    """What to write so that Volcano reads the argument, or None if it does. `rule` is the switch `arguments`."""
    if not isinstance(arguments.value, Keyed) or not isinstance(arguments.value[key], str):
        return None  # only YAML's text tells how a value was written
    text, has_quotes = fields.text(arguments.value[key]).strip(), key in arguments.value.in_quotes
    wants_whole = getattr(read, "func", None) is units.parse_whole
    if wants_whole and _FRACTION.fullmatch(text):
        return "write a whole number"
    if rule == "text":
        return None
    if read is units.parse_boolean:
        is_read = rule == "truths" and text in _TRUTHS_OF_GO if has_quotes else not text.isdigit()
        return None if is_read else "write true or false, without quotes"
    if read is parse_factor and rule == "exact" and _WHOLE.fullmatch(text):
        return f"write {text}.0" + ", without quotes" * has_quotes
    return "remove the quotes" if has_quotes and (wants_whole or read is parse_factor) else None


def refuse_mistyped(conf: Place) -> None:
    """Volcano's parser refuses its whole file for these, and the scheduler then does not start."""
    if isinstance((actions := conf.at("actions")).value, list):
        raise actions.error("Volcano takes one string here, and refuses a list; write it like `enqueue, allocate`")
    for tier in _items(conf.at("tiers")):
        for plugin in _items(tier.at("plugins")):
            for key, value in plugin.value.items() if isinstance(plugin.value, Keyed) else ():
                if key.lower().startswith("enable") and (key in plugin.value.in_quotes or str(value).isdigit()):
                    raise plugin.at(key).error("Volcano refuses this flag; write true or false, without quotes")


def _items(listed: Place) -> list[Place]:
    return [listed.at(index) for index in range(len(listed.value))] if isinstance(listed.value, list) else []
