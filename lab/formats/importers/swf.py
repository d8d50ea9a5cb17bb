"""The Standard Workload Format of the Parallel Workloads Archive."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from lab.formats import columns, raw_trace
from lab.formats.column_maps import Reading
from lab.formats.files import read_lines, suffix_of
from lab.formats.importers.log import Log, bad_rows, joined, read
from lab.formats.raw_trace import RawTrace, SourceTable
from lab.formats.sniff import LINES_ABOVE, FileHead
from lab.model import limits
from lab.model.trace import RESOURCE
from lab.model.units import CPU, MILLI, PODS

NAME = "swf"

_WIDTH = 18
_FIELDS = {
    1: "job number",
    2: "submit time",
    3: "wait time",
    4: "run time",
    5: "allocated processors",
    8: "requested processors",
    9: "requested time",
    11: "status",
    12: "user",
    15: "queue",
}
_SIZES = ("MaxProcs", "MaxNodes")
_COMMENT = r'^[\s"]*;'
_ROW = r'^[\s"]*-?[\d.]+[\s",;]+-?[\d.]+([\s",;]|$)'
"""How one starts."""
_MOST_PROCESSORS = limits.AMOUNT // MILLI


def recognises(file: FileHead) -> bool:
    header = rf"(?im){_COMMENT}[ \t,]*(Version|Computer|Max(Procs|Nodes|Jobs)|UnixStartTime) *:"
    row = rf"(?m)^[ \t]*(-?[\d.]+[ \t]+){{{_WIDTH - 1}}}-?\d"
    is_named = suffix_of(file.path) == ".swf" and bool(file.lines)
    return is_named or any(re.search(each, file.text) for each in (header, row))


def read_files(files: Sequence[FileHead], how: Reading) -> RawTrace:
    """Reads files that describe one machine, and takes its nodes from the first."""
    raw_traces = [_read(file, how) for file in files]
    return replace(joined(raw_traces), nodes=raw_traces[0].nodes)


def _read(file: FileHead, how: Reading) -> RawTrace:
    lines = SourceTable(read_lines(file.path), lambda line, column: f"{file.path}:{line}: {column}", bad_rows(how))
    is_comment = lines.frame["text"].str.contains(_COMMENT)
    pool = _pool(lines.strict().holding(lines.frame.filter(is_comment)))
    rows = _cells(lines.holding(_below_the_title(lines.frame.filter(~is_comment))))
    rows.refuse(pl.col("last").is_null(), "the row", f"it has fewer than {_WIDTH} numbers; is the file cut off?")
    log = Log(rows, how)
    log.blank(list(_FIELDS.values()), [r"-\d+(\.\d*)?"])  # -1 is unknown
    log.require("submit time")
    log.put(job=log.names("job number"), queue=log.names("queue"), user=log.names("user"))
    log.put(submit=log.clock("submit time"), duration=log.seconds("run time"))
    allocated, requested = (log.amounts(f"{each} processors", CPU) for each in ("allocated", "requested"))
    start = read("submit") + log.seconds("wait time")
    log.put(
        {RESOURCE + CPU: allocated.replace(0, None).fill_null(requested)},
        estimate=log.clock("requested time").replace(0, None).clip(upper_bound=limits.DURATION_MS),
        recorded_start=start,
        recorded_end=start + read("duration"),
    )
    log.skip("checkpoint-part", pl.lit(log.whole("status").is_between(2, 4)))
    log.skip("never-started", read("duration").is_null())
    return replace(log.jobs(), nodes=pool)


def _below_the_title(lines: pl.DataFrame) -> pl.DataFrame:
    """Drops a title, or a line of field names, above the first row."""
    return lines.slice(lines["text"].head(LINES_ABOVE).str.contains(_ROW).arg_max() or 0)


def _cells(lines: SourceTable) -> SourceTable:
    """Splits lines at spaces, or at the commas or semicolons of a spreadsheet."""
    first, text = "".join(lines.frame["text"].head(1)), pl.col("text")
    separator = next((mark for mark in ";," if first.count(mark) >= _WIDTH - 1), " ")
    if separator == " ":
        text, rows = text.str.replace_all(r"\s+", " ").str.strip_chars(), lines.frame.lazy()
    else:
        text, rows = text.str.replace_all(r'[\s"]', ""), lines.frame.lazy().filter(text.str.contains(r'[^\s",;]'))
    cells = text.str.split_exact(separator, _WIDTH - 1)
    wanted = (cells.struct[number - 1].alias(name) for number, name in {**_FIELDS, _WIDTH: "last"}.items())
    frame = rows.select("origin", *wanted).collect(engine="streaming")
    return lines.holding(frame if separator == " " else frame.with_columns(pl.col(pl.String).replace("", None)))


def _pool(comments: SourceTable) -> SourceTable:
    """Models all processors as one node with a pod slot for each. The kubelet's 110 would leave most idle."""
    for key in _SIZES:
        size = pl.col("text").str.extract(rf'(?i){_COMMENT}[\s,]*{key}\s*:[\s,]*([^\s",;-]\S*?)[",;]*(\s|$)').alias(key)
        given = comments.holding(comments.frame.select("origin", size).drop_nulls().head(1))
        if given.frame.height:
            cores = columns.whole_numbers(given, key, least=0, most=_MOST_PROCESSORS, dtype=pl.Int64) * MILLI
            sizes = (cores.alias(RESOURCE + each) for each in (CPU, PODS))
            node = given.frame.select("origin", *sizes, name=pl.lit("pool"))
            return given.holding(node.filter(cores > 0)).completed(raw_trace.NODES)
    return raw_trace.empty_sheet(raw_trace.NODES)
