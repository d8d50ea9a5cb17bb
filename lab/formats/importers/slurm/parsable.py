"""`sacct --parsable` and `--parsable2`, with any delimiter. Nothing in it is quoted."""

import re
from collections.abc import Mapping, Sequence

import polars as pl

from lab.formats import columns
from lab.formats.column_maps import Reading
from lab.formats.files import read_lines
from lab.formats.importers.log import bad_rows, joined
from lab.formats.importers.slurm.accounting import ASKED, COMMAND, CPUS, FIELDS, GRES, TRES, read_jobs
from lab.formats.raw_trace import RawTrace, SourceTable
from lab.formats.sniff import LINES_ABOVE, FileHead, spelt_as_known, squashed
from lab.formats.table_files import looks_cut, read_rows, refuse_unended
from lab.model.errors import InputError

NAME = "sacct"

_KNOWN = {squashed(name): name for name in (*FIELDS, *ASKED)}
_FREE_TEXT = (
    *("jobname", "submitline", "comment", "admincomment", "systemcomment", "constraints", "workdir", "extra"),
    *("wckey", "container", "licenses", "stdin", "stdout", "stderr"),
)
_JOB_ID = r"\d+(_\d+|_\[.*?\]|\+\d+)?(\.\w+)?"
_TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d|\d{10}"
_CELLS_A_PIECE = 2_000_000


def recognises(file: FileHead) -> bool:
    if file.is_json or file.is_parquet:
        return file.has_columns("JobID", "Submit") and file.has_columns(*TRES, least=1)
    if _header(file):
        return True
    return bool(file.lines and re.match(rf"{_JOB_ID}\|(.*\|)?({_TIME})\|", file.lines[0]))


def _header(file: FileHead) -> str | None:
    """Finds sacct's header line. It must have Slurm's spelling or a field of Slurm's, as `job_id` is common."""
    for line in file.lines:
        words = set(re.split(r"[^a-z]+", re.sub(r"(?<=[a-z])[ _](?=[a-z])", "", line.lower())))
        words |= set(re.findall(r"[a-z]+", line.lower()))
        is_spelt_so = re.search(r"\bJobID(Raw)?\b", line) and re.search(r"\b(Elapsed|State|ExitCode)\b", line)
        has_own = not words.isdisjoint(map(squashed, (*TRES, *CPUS, *GRES)))
        if not words.isdisjoint(("jobid", "jobidraw")) and (has_own or (is_spelt_so and "duration" not in words)):
            return line
    return None


def read_files(files: Sequence[FileHead], how: Reading) -> RawTrace:
    return joined([read_jobs(_fields(file, how), how) for file in files])


def _fields(file: FileHead, how: Reading) -> SourceTable:
    header = _header(file)
    if any(re.fullmatch(r"-{3,}( +-+)+", line) for line in file.lines):
        raise InputError(f"{file.path}: without -P, sacct cuts its cells short; export again: {COMMAND}")
    marks = re.findall(r"[^\w ]+", header or "")
    delimiter = max(marks, key=marks.count, default="|")
    is_saved_again = '"' in delimiter or delimiter in ",\t" or (delimiter == ";" and '"' in file.text)
    if file.is_json or file.is_parquet or is_saved_again:
        table = read_rows(file, FIELDS, bad=bad_rows(how))
        frame = table.frame.rename(spelt_as_known(table.frame.columns, FIELDS))
        table = table.holding(frame)
        # An id keeps its point, which may be that of a step.
        texts = (
            (columns.as_text if name.startswith("JobID") else columns.names)(table, name)
            for name in FIELDS
            if name in frame.columns
        )
        table = table.holding(frame.select("origin", *texts))
    else:
        table = _split(file, header, delimiter, how)
    present = set(table.frame.columns)
    needed = (("JobID", "JobIDRaw"), ("Submit",), ("Start",), ("ElapsedRaw", "Elapsed", "End"), (*TRES, *CPUS))
    for names in (names for names in needed if present.isdisjoint(names)):
        raise InputError(f"{file.path}: {names[0]}: the lab needs this field; export again: {COMMAND}")
    return table


def _split(file: FileHead, header: str | None, delimiter: str, how: Reading) -> SourceTable:
    names = _names_without_header(file) if header is None else list(map(squashed, header.split(delimiter)))
    wanted = {_KNOWN[name]: names.index(name) for name in names if _KNOWN.get(name) in FIELDS}
    if not wanted:
        raise InputError(f"{file.path}: the fields of the header cannot be told apart; export again: {COMMAND}")
    table = SourceTable(
        read_lines(file.path), lambda line, column: f"{file.path}:{line}: {column}", bad_rows(how), delimiter
    )
    frame = _cells(table, header, names, wanted).with_columns(pl.col(*wanted).str.strip_chars().replace("", None))
    # Exports that were joined end to end repeat the header.
    is_header = pl.col("Submit").str.contains("(?i)^submit$").fill_null(False) if "Submit" in wanted else pl.lit(False)
    is_row = frame.select(pl.any_horizontal(pl.col(*wanted).is_not_null()) & ~is_header).to_series()
    table = table.holding(frame if is_row.all() else frame.filter(is_row))
    for name in (name for name in ("User", "Account", "Partition") if name in wanted):  # a job's name may be anything
        is_lost = pl.col(name).str.contains("\ufffd", literal=True)
        table.strict().refuse(is_lost, name, "this is not UTF-8 text; save the file as UTF-8")
    if (last := _KNOWN.get(names[-1])) in wanted and _may_be_cut(table.frame, last):
        refuse_unended(table, last, file.path)
    return table


def _may_be_cut(rows: pl.DataFrame, field: str) -> bool:
    """Whether the last field looks cut off. The TRES list of a job that has started ends with its nodes."""
    if field not in TRES or "Start" not in rows.columns:
        return looks_cut(rows[field])
    has_node = pl.col(field).str.contains("(?i)node=").fill_null(False)
    has_started = pl.col("Start").str.contains("[0-9]")
    return bool(rows.tail(20).select(has_started.last() & ~has_node.last() & has_node.any()).item())


def _cells(lines: SourceTable, header: str | None, names: Sequence[str], wanted: Mapping[str, int]) -> pl.DataFrame:
    if header is not None:
        is_header = lines.frame["text"].head(LINES_ABOVE).str.strip_chars() == header
        lines = lines.holding(lines.frame.slice((is_header.arg_max() or 0) + 1))
    rows = _whole_rows(lines, lines.separator, names, sorted(wanted.values()))
    cells = pl.col("text").str.split_exact(lines.separator, max(wanted.values()))
    picked = [pl.col("text").struct[index].alias(name) for name, index in wanted.items()]
    pieces = rows.iter_slices(_CELLS_A_PIECE // len(names)) if rows.height else [rows]
    return pl.concat([piece.with_columns(cells).select("origin", *picked) for piece in pieces], rechunk=True)


def _names_without_header(file: FileHead) -> list[str]:
    """Names the columns of a file without a header, if they are those of the documented command."""
    cells = file.lines[0].split("|") if file.lines else []
    ending = [""] * (len(cells) == len(ASKED) + 1 and not cells[-1])
    if len(cells) != len(ASKED) + len(ending) or not re.fullmatch(_TIME, cells[ASKED.index("Submit")]):
        raise InputError(f"{file.path}: no line names the fields of sacct; export again, without -n: {COMMAND}")
    return [*map(squashed, ASKED), *ending]


def _whole_rows(lines: SourceTable, delimiter: str, names: Sequence[str], wanted: Sequence[int]) -> pl.DataFrame:
    """Repairs rows that a delimiter or a newline in free text has broken, if there is only one way to do so."""
    count = pl.col("text").str.count_matches(delimiter, literal=True) + 1
    counted = lines.frame.with_columns(cells=count)
    is_whole = counted["cells"] == len(names)
    if is_whole.all():
        return lines.frame
    free = [index for index, name in enumerate(names) if name in _FREE_TEXT]
    broken = counted.with_columns(run=is_whole.cum_sum()).filter(~is_whole)
    fixed: list[tuple[int, str]] = []
    for origin, cells in _rejoined(broken, delimiter, len(names), free):
        extra = len(cells) - len(names)
        if extra > 0 and free and not any(free[0] < index < free[-1] for index in wanted):
            del cells[free[0] : free[0] + extra]
        fixed.append((origin, delimiter.join(cells)))
    rows = lines.holding(pl.DataFrame(fixed, lines.frame.schema, orient="row"))
    rows.with_columns(cells=count).refuse(
        pl.col("cells") != len(names),
        "the row",
        lambda row: (
            f"{row['cells']} cells where the header has {len(names)}; if the file is not cut off, a job's name or "
            "comment has a delimiter or a newline in it, so export without those fields"
        ),
    )
    return pl.concat([lines.frame.filter(is_whole), rows.without_bad_rows().frame]).sort("origin")


def _rejoined(broken: pl.DataFrame, delimiter: str, width: int, free: Sequence[int]) -> list[tuple[int, list[str]]]:
    """Joins adjacent broken lines that were split within free text, unless the result has too many cells."""
    rows: list[tuple[int, list[str]]] = []
    last_run = None
    for origin, text, run in broken.select("origin", "text", "run").iter_rows():
        cells, before = text.split(delimiter), rows[-1][1] if run == last_run else []
        if len(before) - 1 in free and len(before) < width and len(before) + len(cells) - 1 <= width:
            before += cells[1:]
        else:
            rows.append((origin, cells))
        last_run = run
    return rows
