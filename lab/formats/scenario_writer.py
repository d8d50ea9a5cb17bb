"""Writes a scenario as a person would: a line for each node, queue, job, change and expectation."""

import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import yaml

_WIDTH = 118


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, None if data.isprintable() else '"')


_Dumper.add_representer(str, _Dumper.represent_str)


def scenario_text(scenario: Mapping[str, Any], comments: Sequence[str] = ()) -> str:
    """Keys whose value is None or an empty list are left out."""
    lines = [f"# {line}" for comment in comments for line in textwrap.wrap(_one_line(comment), _WIDTH)]
    for key, value in scenario.items():
        if value is not None and value != []:
            lines += _entry(key, value)
    return "\n".join(lines) + "\n"


def _one_line(text: str) -> str:
    return "".join(each if each.isprintable() else " " for each in text)


def _entry(key: str, value: Any) -> Iterator[str]:
    if isinstance(value, list):
        yield f"{key}:"
        yield from (line for item in value for line in _laid_out("  - ", item, 4))
    elif key == "about" and len(value) > _WIDTH - len(key):
        yield "about: >-"
        words = " ".join(_one_line(value).split())
        yield from (
            f"  {line}" for line in textwrap.wrap(words, _WIDTH, break_long_words=False, break_on_hyphens=False)
        )
    else:
        yield from _laid_out(f"{key}: ", value, 2)


def _laid_out(lead: str, value: Any, indent: int) -> Iterator[str]:
    """On one line if that fits, and otherwise on one for each of its parts."""
    line = lead + _in_line(value)
    if len(line) <= _WIDTH or not (isinstance(value, dict | list) and value):
        yield line
        return
    leads = [f"{_in_line(key)}: " for key in value] if isinstance(value, dict) else ["- "] * len(value)
    if any(len(each) > _WIDTH or each.startswith("?") for each in leads):
        yield line
        return
    parts = zip(leads, value.values() if isinstance(value, dict) else value, strict=True)
    lines = [each for own, part in parts for each in _laid_out(" " * indent + own, part, indent + 2)]
    yield from [lead + lines[0][indent:], *lines[1:]] if lead.endswith("- ") else [lead.rstrip(), *lines]


def _in_line(value: Any) -> str:
    listed = yaml.dump(
        [value], Dumper=_Dumper, default_flow_style=True, sort_keys=False, allow_unicode=True, width=math.inf
    )
    return listed.strip()[1:-1]
