"""Writes a trace as a scenario or as tables, either of which reads back as the same trace."""

import json
import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import polars as pl
import yaml

from lab.formats.entries import AMOUNT_PREFIXES, DOCUMENTS, JSON_FIELDS
from lab.formats.raw_trace import RawTrace
from lab.formats.recipes import as_in_files
from lab.formats.resolve.jobs import resolve_jobs
from lab.formats.resolve.local_queues import with_scenario_namespaces
from lab.formats.tables import LAYOUTS
from lab.model.fields import JOB_DURATIONS, JOB_FIELDS, JOB_INSTANTS, NODE_FIELDS, Kind, column_names
from lab.model.trace import DEFAULT_QUEUE, RESOURCE
from lab.model.units import CPU, GPU, MEMORY, MILLI, SECOND, scale_of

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
        lines = textwrap.wrap(words, _WIDTH, break_long_words=False, break_on_hyphens=False)
        yield from (f"  {line}" for line in lines)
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


_NODE_DURATIONS = column_names(NODE_FIELDS, Kind.DURATION)
_TIMES = {*JOB_INSTANTS, *JOB_DURATIONS, *_NODE_DURATIONS, "at"}
_ALWAYS = {"queue": DEFAULT_QUEUE, "replicas": 1, **{RESOURCE + resource: 0 for resource in (CPU, MEMORY, GPU)}}
_FIRST = ("trace", "job", "task", "name", "queue", "user", "submit", "duration", "estimate", "replicas")


def tables_of(written: RawTrace, numbered: bool, with_empty_columns: bool = False) -> dict[str, pl.DataFrame]:
    """Times are seconds on the trace's clock."""
    # A scenario's gang has another default than a table's.
    jobs = written.jobs
    if "entry" in jobs.frame.columns:
        jobs = with_scenario_namespaces(resolve_jobs(jobs), written.objects.frame)
    jobs = jobs.completed({name: pl.Int64 for name in _ALWAYS if ":" in name})
    frames = {
        "jobs": jobs.frame.with_columns(pl.col(name).fill_null(default) for name, default in _ALWAYS.items()),
        "nodes": written.nodes.frame,
        "queues": written.queues.frame,
        "changes": written.changes.frame.with_columns(
            _as_entries(written.changes.frame[column], field)
            for column, field in (("set", None), ("add_node", "resources"))
        ),
        "objects": written.objects.completed({"manifest": pl.String}).frame,
    }
    # Beside taints, an empty column of tolerations says more than a missing one.
    kept = ["tolerations"] if written.nodes.frame["taints"].count() else []
    return {
        kind: _as_table(kind, frame, numbered, frame.columns if with_empty_columns else kept)
        for kind, frame in frames.items()
    }


def _as_table(kind: str, frame: pl.DataFrame, numbered: bool, even_if_empty: Sequence[str]) -> pl.DataFrame:
    layout = LAYOUTS[kind]
    known = set(layout.known) - (set() if numbered else {"trace"})
    needed = {*layout.required, *["job"] * (kind == "jobs"), *(_ALWAYS if kind == "jobs" else ())}
    kept = [
        name
        for name in dict.fromkeys([*_FIRST, *frame.columns])
        if name in frame.columns
        and (name in known or ":" in name)
        and (name in even_if_empty or name in needed or frame[name].count())
    ]
    models = [pl.col(name).str.split("|") for name in column_names(JOB_FIELDS, Kind.GPU_MODELS) if name in kept]
    return as_in_files(in_seconds(frame.select(kept).with_columns(models)))


def in_seconds(frame: pl.DataFrame) -> pl.DataFrame:
    """Converts the columns of times. NumPy does the division, because Polars' is not exact."""
    times = (frame[name] for name in frame.columns if name in _TIMES)
    return frame.with_columns(pl.Series(each.name, each.to_numpy() / SECOND, nan_to_null=True) for each in times)


def _as_entries(cells: pl.Series, amounts_field: str | None) -> pl.Series:
    """Turns the cells of each change back into the mapping that a user would write."""

    def entry(text: str) -> str:
        row = json.loads(text)
        found: dict[str, Any] = {field: {} for field in row.pop("fields") if field in AMOUNT_PREFIXES}
        found |= {field: None for field in json.loads(text)["fields"] if field not in found}
        for column, cell in row.items():
            prefix, colon, resource = column.partition(":")
            if colon:
                quantity = f"{cell}m" if scale_of(resource) == MILLI else str(cell)
                found.setdefault(amounts_field or prefix, {})[resource] = quantity
            elif column in _NODE_DURATIONS:
                found[column] = f"{cell}ms"
            else:
                found[column] = json.loads(cell) if column in (*JSON_FIELDS, *DOCUMENTS) and cell else cell
        return json.dumps(found)

    distinct = cells.drop_nulls().unique()
    entries = pl.Series(map(entry, distinct), dtype=pl.String)
    return cells.replace_strict(distinct, entries, default=None, return_dtype=pl.String)
