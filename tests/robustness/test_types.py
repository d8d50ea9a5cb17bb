"""A wrong type in the Python API is bad input, and what stands for the right one will do."""

import inspect
import pickle
from datetime import UTC
from pathlib import Path, PurePath

import numpy as np
import pandas as pd
import polars as pl
import pytest

import lab

FUNCTIONS = [name for name in lab.__all__ if name.islower()]
REQUIRED = {"job": "j-0", "to": "volcano", "out": "out"}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_parameter_refuses_what_it_cannot_be(home, name):
    function = getattr(lab, name)
    parameters = inspect.signature(function).parameters
    needed = {key: REQUIRED.get(key, "small.yaml") for key, each in parameters.items() if each.default is each.empty}
    assert (bool(function.__doc__), pickle.loads(pickle.dumps(function))) == (True, function)
    for key in parameters:
        for wrong in (object(), b"demo", [object()], {1: 2}, 1j, [None], print, *[None] * (key in needed)):
            with pytest.raises(lab.InputError, match=f"^(--)?{key}: .* is not .*; give "):
                function(**needed | {key: wrong})


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"seed": True}, "--seed: True is not an int; give an int, not a bool"),
        ({"force": "no"}, "--force: 'no' is not a bool; give a bool, not a str"),
        ({"out": 3}, "--out: 3 is not a path; give a path or text, not an int"),
        ({"set": ["load=2", 3]}, "--set: 3 is not text; give text or a list of these, not an int"),
        ({"policy": ["fifo"]}, "policy: ['fifo'] is not a path; give a path, text or a dict, not a list"),
    ],
)
def test_the_message(flags, message):
    with pytest.raises(lab.InputError) as caught:
        lab.run(**flags)
    assert str(caught.value) == message


@pytest.mark.parametrize(
    "flags",
    [
        {"seed": np.int64(0), "threads": np.uint8(1), "force": np.True_, "charts": 0},
        {"set": (each for each in ["load=1"]), "invariant": {"gang-atomic"}},
        {"set": np.array(["load=1"]), "invariant": pl.Series(["gang-atomic"])},
        {"set": pd.Series(["load=1"]), "timezone": UTC},
        {"set": None, "cluster": None, "map": None, "report": None, "force": None},
        {"cluster": PurePath("small.yaml"), "policy": {"extends": "strict"}},
    ],
)
def test_what_stands_for_the_right_type(home, flags):
    assert lab.run(Path("small.yaml"), **flags).events.equals(lab.run("small.yaml").events)


@pytest.mark.parametrize("at", [np.float32(5), np.timedelta64(5 * 10**9, "ns"), pd.Timedelta(seconds=5)])
def test_times(home, at):
    assert lab.explain("small.yaml", "j-1", at, remedies=False).at == 5
