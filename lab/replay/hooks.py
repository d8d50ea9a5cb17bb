"""Plugs a Python policy's hooks into a kernel: compiled if they can be, and otherwise called back."""

import ctypes
import functools
import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lab.formats.python_policies import Chance, draws, names_in
from lab.kernel.engine.hooks import Call, Hook, Hooks, View, Views
from lab.kernel.engine.state import Sim
from lab.kernel.inputs import Sizes
from lab.kernel.jit import Record, State, Table
from lab.kernel.jit.entry_point import EntryPoint
from lab.kernel.jit.tables import CALLABLES
from lab.model.errors import InputError, quoted, suggestion
from lab.model.policy import FIELDS, Code
from lab.model.user_code import mistake
from lab.replay.arrays import Array

_TABLES = {"job": "jobs", "queue": "queues", "user": "users", "cluster": "cluster", "pod": "pods", "node": "nodes"}
_TABLE_OF = _TABLES | {"other": "jobs", "other_queue": "queues", "other_user": "users"}
_FOR_NOTHING = {"order": "nan", "admit": "nan", "score": "nan", "victim": "inf", "account": "0.0"}
"""What a hook means by returning None. Not a number is a mistake."""
_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_int64)
_compiling = threading.Lock()


def stepper(
    entry: EntryPoint[Any], state: Any, code: Code | None, users: Array | None, compiled: bool
) -> Callable[[], None]:
    """A function that calls a scheduler's kernel on its new state. A hook's failure comes out as bad input."""
    if code is None:
        return functools.partial(entry, state, compiled)
    state.sim.hooks = hooks = _new_hooks(state.sim, code, users)
    seed = int(state.placer.record("placement")["seed"])
    caller = _Caller(code, hooks.views, Chance(code.file, code.source, seed) if draws(code.source) else None)
    CALLABLES[id(caller)] = caller
    for name in code.hooks:
        function = (_compile(code, name)[0] or caller) if compiled else None
        hooks.arrays["slots"]["address"][Hook[name.upper()]] = function.address if function else id(caller)

    def step() -> None:
        try:
            entry(state, compiled)
        except FloatingPointError:
            raise caller.failure() from None

    return step


def compile_hooks(code: Code | None) -> list[str]:
    """Returns a notice for each that has to be interpreted."""
    return list(filter(None, dict.fromkeys(_compile(code, name)[1] for name in code.hooks))) if code else []


def _new_hooks(sim: Sim, code: Code, users: Array | None) -> Hooks:
    sizes, rows = Sizes.of(sim.inputs), np.zeros(len(View), np.int64)
    rows[View.OTHER] = 1
    heights = {"job": 2, "queue": sizes.queues, "user": sizes.queues + (0 if users is None else users.max(initial=0))}
    grids = {table: (int(heights.get(view, 1)), len(code.fields_of(view))) for view, table in _TABLES.items()}
    if draws(code.source):
        grids["cluster"] = (1, len(code.fields_of("cluster")) + 1)  # see `_Caller`
    takes = {
        Hook[name.upper()]: [View[each.upper()] for each in own if each in FIELDS] for name, own in code.hooks.items()
    }
    return Hooks(
        slots={"views": [sum(1 << view for view in takes.get(hook, ())) for hook in Hook]},
        views=Views(rows=rows, parameters=list(code.parameters.values()), **grids),
        user_of=0 if users is None else users,
        histories=0 if code.only_scores else sizes.jobs,
    )


@functools.lru_cache(maxsize=32)
def _names(file: str, source: str) -> dict[str, Any]:
    return names_in(file, source)


def _compile(code: Code, hook: str) -> tuple[Any, str]:
    """Compiles a hook, or returns None and a notice. The result serves all values of the parameters."""
    if draws(code.source):  # Numba's generators would draw other numbers from the same seed
        notice = "this draws random numbers, so it runs interpreted, which is slower but lets --seed fix them"
        return None, f"{code.file}: {notice}"
    with _compiling:
        return _compiled(replace(code, parameters=dict.fromkeys(code.parameters, 0.0)), hook)


@functools.cache
def _compiled(code: Code, hook: str) -> tuple[Any, str]:
    from lab.kernel.jit.user_functions import UncompilableError, compile_call

    def argument(name: str) -> str:
        if name in FIELDS:
            return f"{name}=views.{_TABLE_OF[name]}[views.rows[{View[name.upper()]:d}]]"
        return f"{name}=views.parameters[{list(code.parameters).index(name)}]"

    call = f"{hook}({', '.join(map(argument, code.hooks[hook]))})"
    try:
        return compile_call(_names(code.file, code.source), code.file, call, _FOR_NOTHING[hook], _named_views(code)), ""
    except UncompilableError as error:
        line = error.line or _names(code.file, code.source)[hook].__code__.co_firstlineno
        notice = f"Numba cannot compile `{hook}`, so it runs interpreted, and slower: {error.why}"
        return None, f"{code.file}:{line}: {notice}"


@functools.cache
def _named_views(code: Code) -> type[State]:
    """Laid out as `Views`, with records in place of its rows of floats."""

    def made(name: str, base: type, fields: dict[str, Any]) -> Any:
        return type(f"{name}_{code.digest}", (base,), {"__annotations__": fields, "__module__": __name__})

    table: Any = Table
    tables = {
        name: table[made(view, Record, dict.fromkeys(code.fields_of(view), float))] for view, name in _TABLES.items()
    }
    named: type[State] = made("views", State, {"call": Call, "rows": Table[int], "parameters": Table[float], **tables})
    return named


class _Row:
    """A view, for a hook that is interpreted."""

    __slots__ = ("_cells", "_fields", "_view")
    _fields: dict[str, int]

    def __init__(self, view: str, fields: dict[str, int], cells: Any) -> None:
        for name, value in (("_view", view), ("_fields", fields), ("_cells", cells)):
            object.__setattr__(self, name, value)

    def _column(self, name: str) -> int:
        if name not in self._fields:
            raise AttributeError(f"{self._view} has no field {quoted(name)}; {suggestion(name, self._fields)}")
        return self._fields[name]

    def __getattr__(self, name: str) -> Any:
        return float(self._cells[self._column(name)])

    def __setattr__(self, name: str, value: float) -> None:
        self._cells[self._column(name)] = float(value)


@dataclass(eq=False)
class _Caller:
    code: Code
    views: Views
    chance: Chance | None
    error: BaseException | None = None

    def __post_init__(self) -> None:
        self.names = self.chance.names if self.chance else _names(self.code.file, self.code.source)
        self.columns = {view: {name: at for at, name in enumerate(self.code.fields_of(view))} for view in FIELDS}
        self._callback = _CALLBACK(lambda _: self())
        self.address = ctypes.cast(self._callback, ctypes.c_void_p).value

    def __call__(self, mirror: Any = None) -> float:
        """Calls the hook. An interpreted kernel passes its own copy of the views as `mirror`."""
        table: Callable[[str], Any] = self.views.arrays.__getitem__ if mirror is None else mirror.__dict__.__getitem__
        name = Hook(self.views.record("call")["hook"] if mirror is None else mirror.call.hook).name.lower()
        if self.chance and not (cluster := table("cluster")[0])[mark := len(self.columns["cluster"])]:
            # The kernel clears this row for each trace, which so draws the same in a batch as it would alone.
            cluster[mark] = 1.0
            self.chance.rewind()
        arguments = {
            each: _Row(each, self.columns[each], table(_TABLE_OF[each])[table("rows")[View[each.upper()]]])
            if each in FIELDS
            else self.code.parameters[each]
            for each in self.code.hooks[name]
        }
        try:
            return self._number(name, self.names[name](**arguments))
        except BaseException as error:
            job = arguments.get("job")
            context = f", for the job that was submitted at {job.submit:g} s" if isinstance(job, _Row) else ""
            line = self.names[name].__code__.co_firstlineno
            self.error = (
                error if isinstance(error, KeyboardInterrupt) else mistake(self.code.file, error, context, line)
            )
            return math.nan

    def _number(self, hook: str, result: Any) -> float:
        if result is None and _FOR_NOTHING[hook] != "nan":
            return float(_FOR_NOTHING[hook])
        if not isinstance(result, int | float | np.number | np.bool_) or math.isnan(result):
            wanted = "True or False" if hook == "admit" else "one number"
            raise ValueError(f"`{hook}` must return {wanted}, and gave {result!r}")
        return float(result)

    def failure(self) -> BaseException:
        """Compiled code says only that it failed, so the same call is made again in Python."""
        if self.error is None:
            self()
        name = Hook(self.views.record("call")["hook"]).name.lower()
        line = self.names[name].__code__.co_firstlineno
        return self.error or InputError(
            f"{self.code.file}:{line}: `{name}` fails when compiled; try it with LAB_JIT=never"
        )
