"""Runs a policy in Python with a `random` and a `numpy.random` of its own.

So a seed fixes what it draws, whatever other threads draw, and the caller's generators are left alone.
"""

import ast
import builtins
import functools
import random
from collections.abc import Mapping
from types import ModuleType
from typing import Any

import numpy as np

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
