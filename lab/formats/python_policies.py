"""Reads a policy that is written in Python. Reading it runs it."""

import ast
import builtins
import contextlib
import functools
import inspect
import json
import math
import os
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from lab.formats import fields
from lab.formats.bundled import bundled_folder
from lab.formats.documents import Keyed, Place, parse_json
from lab.formats.files import read_text
from lab.formats.kubernetes.sections import parsed
from lab.model import units
from lab.model.errors import InputError, nearest, quoted, suggestion
from lab.model.policy import ARGUMENTS, BASES, FIELDS, LASTING, OF_A_STINT, Code
from lab.model.user_code import mistake, run_source


@functools.lru_cache(maxsize=32)
def draws(source: str) -> bool:
    """Whether it names `random`, in an import or as in `np.random`."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return False
    names = (getattr(node, field, None) for node in nodes for field in ("id", "attr", "name", "module"))
    return any(isinstance(name, str) and "random" in name.split(".") for name in names)


def names_in(file: str, source: str) -> dict[str, Any]:
    """Runs a Python policy's source, and returns the names that it defines."""
    return Chance(file, source, 0).names if draws(source) else run_source(file, source)


class Chance:
    def __init__(self, file: str, source: str, seed: int) -> None:
        self._python, self._numpy = random.Random(seed), np.random.RandomState(np.random.MT19937(seed))
        of_numpy = _stand_in(np.random, self._numpy, **self._makers_of_numpy())
        self._modules = {
            random: _stand_in(random, self._python, Random=self._maker_of_python()),
            np.random: of_numpy,
            np: _stand_in(np, None, random=of_numpy),
        }
        self.names: dict[str, Any] = {"__name__": "policy", "__file__": file}
        self.names["__builtins__"] = vars(builtins) | {"__import__": self._import}
        try:
            exec(compile(source, file, "exec"), self.names)
        except (Exception, SystemExit) as error:
            raise mistake(file, error) from None
        self._first = self._python.getstate(), self._numpy.get_state()

    def rewind(self) -> None:
        """Resets the generators to their state just after the file was loaded, since the file may have seeded them."""
        self._python.setstate(self._first[0])
        self._numpy.set_state(self._first[1])

    def _import(self, *arguments: Any, **keywords: Any) -> ModuleType:
        module = __import__(*arguments, **keywords)
        return self._modules.get(module, module)

    def _maker_of_python(self) -> type:
        """A generator that is given no seed takes one from ours, and not from the system."""
        ours = self._python

        class Random(random.Random):
            def __init__(self, x: Any = None) -> None:
                super().__init__(ours.getrandbits(64) if x is None else x)

        return Random

    def _makers_of_numpy(self) -> Mapping[str, Any]:
        def seeded(make: Any) -> Any:
            return lambda seed=None: make(self._python.getrandbits(32) if seed is None else seed)

        names = ("default_rng", "RandomState", "MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")
        return {name: seeded(getattr(np.random, name)) for name in names}


def _stand_in(module: ModuleType, generator: object, **own: Any) -> ModuleType:
    """The module, with the generator's methods in place of its functions."""
    stand_in = ModuleType(module.__name__)
    vars(stand_in).update(
        {name: getattr(generator, name) for name in module.__all__ if name[0] != "_" and hasattr(generator, name)}
    )
    vars(stand_in).update(own, __getattr__=functools.partial(getattr, module))
    return stand_in


ALLOWANCE = "LAB_ALLOW_CODE"
KEYS = (
    *("extends", "name", "placement", "kube_scheduler", "reorder_every"),
    *("restart", "restart_cost", "grace", "speedup", "waive"),
)
"""The keys of a policy that the file may have as variables."""
_MOST_REMEMBERED = 64


def is_python(path: Path) -> bool:
    return path.suffix.lower() == ".py"


def is_allowed(path: Path, is_named_by_user: bool) -> bool:
    is_bundled = path.resolve().parent == bundled_folder("policies").resolve()
    return is_named_by_user or is_bundled or os.environ.get(ALLOWANCE) == "1"


def read_python(path: Path) -> tuple[Place, Code]:
    """The file's variables, as a policy file would have them, and its hooks."""
    file, source = str(path), read_text(path)
    names = names_in(file, source)
    tree = ast.parse(source)
    functions = {each.name: each for each in tree.body if isinstance(each, ast.FunctionDef)}
    _check_names(file, functions, tree)
    remembered = _remembered(Place(names.get("remember", ()), file, _lines(tree).get("remember"), ("remember",)))
    parameters: dict[str, float] = {}
    hooks = {name: _arguments(file, names[name], name, parameters) for name in ARGUMENTS if name in names}
    code = Code(file, source, hooks, parameters, remembered)
    for name in hooks.keys() & functions.keys():
        _check_fields(code, functions[name])
    return _variables(file, names, tree), code


def _lines(tree: ast.Module) -> dict[Any, int]:
    targets = (target for each in tree.body if isinstance(each, ast.Assign) for target in each.targets)
    return {target.id: target.lineno for target in targets if isinstance(target, ast.Name)}


def _variables(file: str, names: Mapping[str, Any], tree: ast.Module) -> Place:
    variables = Keyed(extends=BASES[0])
    variables.lines = _lines(tree)
    if about := ast.get_docstring(tree):
        variables["about"] = " ".join(about.partition("\n\n")[0].split())
    for key in (key for key in KEYS if key in names):
        try:
            variables[key] = parse_json(json.dumps(names[key]), file).value
        except (TypeError, ValueError):
            problem = f"{key}: write text, a number, a list or a dict"
            raise InputError(f"{file}:{variables.lines.get(key, 1)}: {problem}") from None
    return Place(variables, file)


def _check_names(file: str, functions: Mapping[str, ast.FunctionDef], tree: ast.Module) -> None:
    """A function or a variable that nothing uses is a hook or a key with a slip of the pen."""
    used = {each.id for each in ast.walk(tree) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load)}
    for name, function in functions.items():
        if name not in ARGUMENTS and name not in used and not name.startswith(("_", "test")):
            raise InputError(
                f"{file}:{function.lineno}: there is no hook {quoted(name)}; {suggestion(name, ARGUMENTS)}"
            )
    for name, line in _lines(tree).items():
        if name not in (*KEYS, *ARGUMENTS, "remember", *used) and not name.startswith("_"):
            hint = f"did you mean {quoted(like)}?" if (like := nearest(name, [*KEYS, "remember"])) else "remove it"
            raise InputError(f"{file}:{line}: nothing reads {quoted(name)}; {hint}")
    if functions.keys().isdisjoint(ARGUMENTS) and _lines(tree).keys().isdisjoint(ARGUMENTS):
        raise InputError(
            f"{file}:1: this has no hook; define one of {', '.join(ARGUMENTS)}, like `def order(job): ...`"
        )


def _remembered(place: Place) -> tuple[str, ...]:
    names = (place.value,) if isinstance(place.value, str) else place.value
    taken = {field for view in LASTING for field in FIELDS[view]}
    is_sound = isinstance(names, list | tuple) and len(names) <= _MOST_REMEMBERED
    if not is_sound or not all(isinstance(name, str) and name.isidentifier() and name[0] != "_" for name in names):
        raise place.error(f'list up to {_MOST_REMEMBERED} names, like ("usage", "since")')
    for name in taken.intersection(names):
        raise place.error(f"{quoted(name)} is a field already; choose another name")
    return tuple(dict.fromkeys(names))


def _arguments(file: str, hook: Any, name: str, parameters: dict[str, float]) -> tuple[str, ...]:
    """One with a default is a parameter, which is added to `parameters`."""
    if not inspect.isfunction(hook):
        raise InputError(f"{file}: `{name}` is the name of a hook; make it a plain function, or rename it")
    where, arguments = f"{file}:{hook.__code__.co_firstlineno}: {name}", inspect.signature(hook).parameters
    for key, argument in arguments.items():
        if argument.kind not in (argument.POSITIONAL_OR_KEYWORD, argument.KEYWORD_ONLY):
            raise InputError(f"{where}: arguments are given by name; write {quoted(key)} as a plain one")
        if argument.default is argument.empty:
            if key not in ARGUMENTS[name]:
                raise InputError(
                    f"{where}: it takes no {quoted(key)}; use {', '.join(ARGUMENTS[name])}, or give a default"
                )
        elif key in FIELDS or not isinstance(argument.default, int | float) or math.isnan(argument.default):
            raise InputError(
                f"{where}: {quoted(key)} has a default, so it is a parameter; make it a number, named as no view"
            )
        elif parameters.setdefault(key, float(argument.default)) != argument.default:
            raise InputError(
                f"{where}: another hook gives {quoted(key)} the default {parameters[key]:g}; make them alike"
            )
    return tuple(arguments)


def _check_fields(code: Code, function: ast.FunctionDef) -> None:
    """Even on a branch that no small trace takes."""
    for view, use in _uses(function, [name for name in code.hooks[function.name] if name in FIELDS]):
        where, known = f"{code.file}:{use.lineno}", code.fields_of(view)
        if use.attr not in known:
            raise InputError(f"{where}: {view} has no field {quoted(use.attr)}; {suggestion(use.attr, known)}")
        if isinstance(use.ctx, ast.Store) and (use.attr in FIELDS[view] or function.name != "account"):
            raise InputError(
                f"{where}: {view}.{use.attr} cannot be set here; only `account` sets what `remember` lists"
            )
        if function.name == "score" and view == "job" and use.attr in OF_A_STINT:
            raise InputError(f"{where}: `score` does not see job.{use.attr}; use what the job asks for")


def _uses(function: ast.FunctionDef, views: Sequence[str]) -> Iterator[tuple[str, ast.Attribute]]:
    for each in ast.walk(function):
        if isinstance(each, ast.Attribute) and isinstance(each.value, ast.Name) and each.value.id in views:
            yield each.value.id, each


def with_parameters(code: Code, places: Sequence[Place]) -> Code:
    """Each place is a mapping, and a later one prevails."""

    def value(name: str, written: Any) -> float:
        if name not in code.parameters:
            hint = suggestion(name, code.parameters) if code.parameters else "give an argument of a hook a default"
            raise ValueError(f"{code.file} has no parameter {quoted(name)}; {hint}")
        return _number(fields.text(written))

    given = {name: number for place in places for name, number in parsed(place, fields.by_key(value)).items()}
    return replace(code, parameters={**code.parameters, **given})


def _number(text: str) -> float:
    """A number, a duration in seconds, or true or false."""
    if text.strip().lower() in ("inf", "infinity"):
        return math.inf
    with contextlib.suppress(ValueError):
        return units.parse_between(text, -1e300, 1e300)
    with contextlib.suppress(ValueError):
        return units.parse_time(text) / units.SECOND
    if text.strip().lower() in ("true", "false", "on", "off"):
        return float(units.parse_boolean(text))
    raise ValueError(f"{quoted(text)} is not a number; write one like 0.5, or a duration like 2h")
