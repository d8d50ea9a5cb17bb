"""All that a script can rely on, as lines of text. `format-1/surface.txt` is this, of the first release."""

import contextlib
import dataclasses
import inspect
import io
import json

import lab
from lab import cli

_COMMANDS = (
    "run ./trace -p fifo",
    "run guarantee-raised -p volcano-1.9",
    "check guarantee-raised",
    "generate elastic --jobs 5 --force --out {out}",
    *(f"show {name}" for name in ("./trace", "guarantee-raised", "las", "volcano", "kueue", "research")),
    "list",
)


def of_python():
    for name in lab.__all__:
        thing = getattr(lab, name)
        yield f"lab.{name}"
        if dataclasses.is_dataclass(thing):
            members = [*(each.name for each in dataclasses.fields(thing)), *vars(thing)]
            yield from (f"lab.{name}.{each}" for each in members if not each.startswith("_"))
        elif inspect.isfunction(thing):
            for index, each in enumerate(inspect.signature(thing).parameters.values()):
                yield f"lab.{name}({each.name}=)"
                if each.kind == each.POSITIONAL_OR_KEYWORD:
                    yield f"lab.{name}({index}: {each.name})"
                if each.default is not each.empty:
                    yield f"lab.{name}({each.name}=) may be left out"


def of_flags():
    for name, command in cli.lab.commands.items():
        for each in command.params:
            for flag in (flag for flag in each.opts if flag.startswith("-")):
                yield f"lab {name} {flag}"
                if each.multiple:
                    yield f"lab {name} {flag} may be repeated"
                yield from (f"lab {name} {flag} {choice}" for choice in getattr(each.type, "choices", ()))


def of_json(out):
    """To be called in `format-1`."""
    for command in _COMMANDS:
        words = [each.format(out=out) for each in command.split()]
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            cli.dispatch([*words, "--format", "json"])
        yield from (f"lab {command}: {key}" for key in _keys(json.loads(printed.getvalue())))


def _keys(value, path=""):
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _keys(each, f"{path}.{key}")
    elif isinstance(value, list):
        yield f"{path} is a list"
        for each in value:
            yield from _keys(each, f"{path}[]")
    else:
        yield path
