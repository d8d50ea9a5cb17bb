"""All that a script can rely on, as lines of text.

`format-1/surface.txt` is the record that the first release made. `surface.txt` has the rest of what the manual shows;
`python -m tests.robustness.surface` prints the lines that are in neither yet, to be appended to it.
"""

import contextlib
import dataclasses
import inspect
import io
import json
import re
import tempfile
from pathlib import Path

import polars as pl

import lab
from lab import cli

HERE = Path(__file__).parent
_SWEEP = "sweep guarantee-raised -p fifo --vary policy.placement=first-fit,spread --minimize wait_mean"
_COMMANDS = (
    "run ./trace -p fifo",
    "run guarantee-raised -p volcano-1.9",
    "check guarantee-raised",
    "generate elastic --jobs 5 --force --out {out}",
    *(f"show {name}" for name in ("./trace", "guarantee-raised", "las", "volcano", "kueue", "research")),
    "list",
    "run ./trace -p fifo --out {out}",
    "check ./trace -p fifo --set nodes.*.count=1 --against easy --slo *.wait_p95<base",
    "check guarantee-raised -p volcano --set queues.a.weight=2 --against guarantee-raised",
    "compare ./trace -p fifo -p easy",
    "compare ./trace -p fifo --vary policy.placement=random,spread --seeds 2",
    "explain guarantee-raised cpu-only",
    "explain guarantee-raised a",
    "export guarantee-raised --to volcano --out {out}",
    "export guarantee-raised --to kueue --out {out}",
    "fuzz -p greedy --invariant guarantee-kept --traces 40 --seed 1 --out {out}",
    "import ./trace --out {out}",
    "lint ../finding.yaml -p volcano --out {out}",
    _SWEEP + " --slo *.wait_p95<1h --out {out}",
    "show edl-fixed",
    "show guarantee-raised -p kueue",
)
_CALLS = (
    lambda: lab.run("./trace", "fifo"),
    lambda: lab.check("guarantee-raised"),
    lambda: lab.compare("./trace", ["fifo", "easy"]),
    lambda: lab.explain("guarantee-raised", "cpu-only"),
    lambda: lab.sweep("./trace", "fifo", vary="policy.placement=first-fit,spread", minimize="wait_mean"),
    lambda: lab.load("./trace"),
    lambda: lab.fuzz("fifo", traces=2),
    lambda: lab.lint("../finding.yaml"),
)


def recorded():
    return [line for each in (HERE / "format-1", HERE) for line in (each / "surface.txt").read_text().splitlines()]


def current(folder):
    with contextlib.chdir(HERE / "format-1"):
        return {*of_python(), *of_results(), *of_flags(), *of_commands(folder)}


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


def of_results():
    for result in (call() for call in _CALLS):
        for name in (name for name in dir(result) if not name.startswith("_")):
            member, line = getattr(result, name), f"lab.{type(result).__name__}.{name}"
            yield line
            yield from (f"{line}: {each}" for each in (member.columns if isinstance(member, pl.DataFrame) else ()))


def of_flags():
    for name, command in cli.lab.commands.items():
        for each in command.params:
            for flag in (flag for flag in each.opts if flag.startswith("-")):
                yield f"lab {name} {flag}"
                if each.multiple:
                    yield f"lab {name} {flag} may be repeated"
                yield from (f"lab {name} {flag} {choice}" for choice in getattr(each.type, "choices", ()))


def of_commands(folder):
    """The keys of their JSON, and the files that they write."""
    for number, command in enumerate(_COMMANDS):
        out = folder / str(number)
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            cli.dispatch([*(each.format(out=out) for each in command.split()), "--format", "json"])
        yield from (f"lab {command}: {key}" for key in _keys(json.loads(printed.getvalue())))
        for path in sorted(out.rglob("*.*")):
            line = f"lab {command}: writes {re.sub('-[0-9a-f]{8}', '', str(path.relative_to(out)))}"
            yield line
            if path.suffix == ".parquet":
                yield from (f"{line}: {column}" for column in pl.read_parquet_schema(path))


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


def _is_documented(line, words):
    return words.issuperset(re.findall(r"\w+", line.removesuffix(" is a list").partition(" may be ")[0])[-1:])


if __name__ == "__main__":
    manual = [path for path in (HERE.parents[1] / "docs").rglob("*.md") if path.stem != "architecture"]
    shown = set(re.findall(r"\w+", " ".join(re.findall(r"`+[^`]+`+", "".join(map(Path.read_text, manual))))))
    with tempfile.TemporaryDirectory() as scratch:
        print(
            *sorted(line for line in current(Path(scratch)) - set(recorded()) if _is_documented(line, shown)), sep="\n"
        )
