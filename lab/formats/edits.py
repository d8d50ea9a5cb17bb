"""Applies `--set` to a raw trace, and expands `count` on the way."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from lab.formats import fields, raw_trace
from lab.formats.documents import Place
from lab.formats.entries import (
    AMOUNT_PREFIXES,
    JSON_FIELDS,
    JobEntry,
    NodeEntry,
    QueueFields,
    TaskEntry,
    cells,
    pairs_as_text,
)
from lab.formats.flags import EVERY, Setting
from lab.formats.kubernetes.quota_edits import with_hard_amount
from lab.formats.kueue.edits import OWN_FIELDS, queue_names, taken_names, with_edit
from lab.formats.raw_trace import RawTrace, SourceTable, expand
from lab.formats.resolve.under_kueue import after_edit
from lab.model import limits, units
from lab.model.errors import InputError, quoted, suggestion
from lab.model.trace import DEFAULT_QUEUE

_ENTRIES: dict[str, type[fields.Entry]] = {"nodes": NodeEntry, "queues": QueueFields, "jobs": JobEntry}


class _ChangeTime(fields.Entry):
    at: fields.Time


class _NothingNamedError(InputError):
    pass


def edited(
    written: RawTrace, settings: Sequence[Setting], may_be_elsewhere: Callable[[Setting], bool] = lambda _: False
) -> RawTrace:
    """Applies the settings. One may name nothing here, if it may name something in another part of the input."""

    def edit(written: RawTrace, setting: Setting) -> RawTrace:
        try:
            return _edit(written, setting)
        except _NothingNamedError:
            if not may_be_elsewhere(setting):
                raise
            return written

    counts = [each for each in settings if each.section in ("nodes", "jobs") and each.path.endswith(".count")]
    for setting in counts:
        written = edit(written, setting)
    _refuse_empty_clusters(written)
    nodes, jobs = expand(written.nodes, "name", limits.COUNTED_NODES), expand(written.jobs, "job", limits.COUNTED_JOBS)
    written = replace(written, nodes=nodes, jobs=jobs)
    for setting in settings:
        if setting not in counts:
            written = edit(written, setting)
    return written


def _refuse_empty_clusters(written: RawTrace) -> None:
    """Refuses a cluster of zero nodes, which would be taken for a trace without nodes and be given some."""
    nodes = written.nodes.frame
    if (nodes["count"] == 0).any() and written.changes.frame["add_node"].is_null().all():
        has_common = nodes.select((pl.col("trace").is_null() & pl.col("count").ne_missing(0)).any()).item()
        is_empty = pl.col("count").eq_missing(0).all().over("trace") & (not has_common)
        written.nodes.refuse(is_empty, "count", "with a count of 0 the cluster has no node; give it at least one")


def _edit(written: RawTrace, setting: Setting) -> RawTrace:
    if setting.section == "policy":
        return written
    if setting.section == "load":
        return _sped_up(written, setting)
    if setting.section == "changes":
        return _moved(written, setting)
    if setting.section == "resource_quotas":
        return replace(written, objects=with_hard_amount(written.objects, setting))
    if setting.section == "queues":
        return _edit_queues(written, setting)
    table = _edit_entries(getattr(written, setting.section), setting)
    return replace(written, **{setting.section: table})  # type: ignore[arg-type]


def _sped_up(written: RawTrace, setting: Setting) -> RawTrace:
    try:
        factor = units.parse_between(fields.text(setting.value), 1e-6, 1e6)
    except ValueError as error:
        raise setting.error(f"{error}; 1.5 makes the jobs arrive that much faster") from None
    for table, column in ((written.jobs, "submit"), (written.changes, "at"), (written.objects, "at")):
        table.refuse(
            pl.col(column) / factor > limits.TIME_MS, column, f"{setting.where} moves this beyond the limit of time"
        )
    times = {column: (pl.col(column) / factor).round().cast(pl.Int64) for column in ("submit", "at")}
    recorded = pl.col("recorded_start", "recorded_end") + times["submit"] - pl.col("submit")
    jobs, changes = written.jobs.with_columns(times["submit"], recorded), written.changes.with_columns(times["at"])
    return replace(written, jobs=jobs, changes=changes, objects=written.objects.with_columns(times["at"]))


def _moved(written: RawTrace, setting: Setting) -> RawTrace:
    """The jobs and objects that a change applies move with it."""
    number, _, field = setting.path.partition(".")
    changes, jobs = written.changes.completed({"entry": pl.UInt32}), written.jobs.completed({"change": pl.UInt32})
    position = pl.coalesce("entry", pl.int_range(pl.len()).over("trace")).cast(pl.String)
    is_it, is_its = position == number, pl.col("change").cast(pl.String) == number
    is_applied = pl.col("entry").cast(pl.String) == number
    moved = ((changes, is_it), (jobs, is_its), (written.objects, is_applied))
    if field != "at" or all(table.frame.filter(rows).is_empty() for table, rows in moved):
        raise setting.error("write changes.N.at=TIME, where N counts the trace's changes from 0")
    at = fields.read_entry(_ChangeTime, Place({"at": setting.value}, setting.where)).at
    delay = pl.when(is_its).then(at - pl.col("submit")).otherwise(0)
    return replace(
        written,
        changes=changes.with_columns(at=pl.when(is_it).then(pl.lit(at, pl.Int64)).otherwise("at")),
        jobs=jobs.with_columns(pl.col("submit", "recorded_start", "recorded_end") + delay),
        objects=written.objects.with_columns(at=pl.when(is_applied).then(pl.lit(at, pl.Int64)).otherwise("at")),
    )


def _edit_queues(written: RawTrace, setting: Setting) -> RawTrace:
    """Applies a setting to plain queues and to Kueue's objects."""
    name, field, key = _split(setting, setting.path, QueueFields, OWN_FIELDS)
    if field in OWN_FIELDS:
        edit = {"path": setting.path.removeprefix(f"{name}."), "value": setting.value}
    else:
        edit = _new_cells(setting, QueueFields, field, key) | {"fields": [] if key else [field]}
    objects, queues = with_edit(written.objects, setting, name, edit), _with_used_queues(written)
    is_plain = bool(queues.frame.height) if name == EVERY else name in queues.frame["name"]
    if not (objects or is_plain):
        known = [*queues.frame["name"].drop_nulls().unique(maintain_order=True).head(5000)]
        known += queue_names(written.objects.frame)["name"].unique(maintain_order=True).head(5000).to_list()
        raise _NothingNamedError(f"{setting.where}: there is no queue {quoted(name)}; {suggestion(name, known)}")
    if field in OWN_FIELDS and not objects:
        raise _NothingNamedError(
            f"{setting.where}: only Kueue's objects have `{field}`, and {quoted(name)} names none; "
            "the rules for plain queues are set with paths like policy.queue_defaults.queueingStrategy"
        )
    if is_plain and field not in OWN_FIELDS:
        written = replace(written, queues=_edit_entries(queues, setting))
    return replace(written, objects=objects or written.objects)


def _with_used_queues(written: RawTrace) -> SourceTable:
    """A queue that only its jobs name can be edited too."""
    declared = written.queues.holding(raw_trace.for_each_trace(written.queues.frame, written.ids))
    used = written.jobs.frame.select("trace", name=pl.col("queue").fill_null(DEFAULT_QUEUE)).unique(maintain_order=True)
    used = used.join(taken_names(written.objects.frame, written.ids), ["trace", "name"], "anti", maintain_order="left")
    new = used.join(declared.frame, ["trace", "name"], "anti", maintain_order="left").with_row_index("origin")
    return SourceTable.joined([declared, SourceTable(new, lambda _, column: f"--set: {column}")])


def _edit_entries(table: SourceTable, setting: Setting) -> SourceTable:
    kind = _ENTRIES[setting.section]
    name, field, key = _split(setting, setting.path, kind)
    rows = _named(table, setting, name, "job" if setting.section == "jobs" else "name")
    if field == "tasks":
        kind = TaskEntry
        task, field, key = _split(setting, key, kind)
        rows &= _named(table.filter(rows), setting, task, "task")
    new = _new_cells(setting, kind, field, key)
    if field in AMOUNT_PREFIXES:
        prefix = AMOUNT_PREFIXES[field]
        replaced = [] if key else [column for column in table.frame.columns if column.startswith(prefix)]
        new = dict.fromkeys(replaced) | new
        table = table.completed(dict.fromkeys(new, pl.Int64))
    elif key:
        new = {field: _with_pair(table.frame[field], key, new[field])}
    else:
        new = {"task_min_replicas" if (kind, field) == (TaskEntry, "min_replicas") else field: new.get(field)}
    if setting.value is None and field == "submit":
        new = {field: 0}
    table = table.completed({name: dtype for name, dtype in raw_trace.OPTIONAL_JOB_COLUMNS.items() if name in new})
    table = after_edit(table, rows, new)
    schema = table.frame.schema
    values = {column: pl.lit(cell).cast(schema[column]) for column, cell in new.items()}
    return table.with_columns(
        **{column: pl.when(rows).then(value).otherwise(column) for column, value in values.items()}
    )


def _new_cells(setting: Setting, kind: type[fields.Entry], field: str, key: str) -> dict[str, Any]:
    """The cells that a setting writes. A key that is removed gets None."""
    if key and field not in (*AMOUNT_PREFIXES, *JSON_FIELDS):
        raise setting.error(f"`{field}` has no parts; end the path there")
    is_removal = setting.value is None
    value = {key: "0" if is_removal else setting.value} if key else setting.value
    new = cells(fields.read_entry(kind, Place({field: value}, setting.where)))
    return dict.fromkeys(new) if is_removal else new


def _with_pair(mappings: pl.Series, key: str, pair: str | None) -> pl.Series:
    def changed(text: str) -> str | None:
        others = {each: value for each, value in json.loads(text).items() if each != key}
        return pairs_as_text(others | json.loads(pair or "{}"))

    before = mappings.fill_null("{}")
    return before.replace_strict({text: changed(text) for text in before.unique()}, return_dtype=pl.String)


def _split(setting: Setting, path: str, kind: type[fields.Entry], further: Sequence[str] = ()) -> tuple[str, str, str]:
    """Splits NAME.FIELD.KEY. The name and the key may contain dots."""
    words, known = path.split("."), [field for field in kind.model_fields if field != "name"] + [*further]
    for index in range(1, len(words)):
        if words[index] in known:
            return ".".join(words[:index]), words[index], ".".join(words[index + 1 :])
    if len(words) < 2:
        raise setting.error(f"write {setting.section}.NAME.FIELD=VALUE, with one of the fields: {', '.join(known)}")
    raise setting.error(f"unknown field {quoted(words[1])}; {suggestion(words[1], known)}")


def _named(table: SourceTable, setting: Setting, name: str, column: str) -> pl.Expr:
    names = [pl.col(each).cast(pl.String) for each in (column, "group") if each in table.frame.columns]
    names = names[:1] if column == "task" else names
    rows = (
        names[0].is_not_null() if name == EVERY else pl.any_horizontal(each == name for each in names).fill_null(False)
    )
    if not table.frame.select(rows.any()).item():
        known = table.frame.select(pl.coalesce(reversed(names)).drop_nulls().unique(maintain_order=True).head(5000))
        what = "task" if column == "task" else setting.section.removesuffix("s")
        raise _NothingNamedError(
            f"{setting.where}: there is no {what} {quoted(name)}; {suggestion(name, known.to_series())}"
        )
    return rows
