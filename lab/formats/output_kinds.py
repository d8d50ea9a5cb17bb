"""Tells by its content which kind of output a file is, so that `--force` replaces like with like."""

import contextlib
import json
import re
from enum import Enum
from pathlib import Path

import polars as pl

from lab.formats.files import first_bytes
from lab.formats.parquet_files import VERSION_KEY
from lab.model.errors import InputError

JOURNAL = "runs.sqlite"
REPORT_MARK = "gpu-policy-lab report"
_HEAD = 2**16


class Kind(Enum):
    RESULTS = "the results of a run"
    TRACE = "a trace"
    SWEEP = "a sweep"
    FINDINGS = "the findings of `lab fuzz`"
    EXPORT = "an export"


_TABLES = {"events": Kind.RESULTS, "violations": Kind.RESULTS, "variants": Kind.SWEEP}
_HEADS = {
    Kind.FINDINGS: r"\A(#.*\n)*# (Found by|Trace \d+ of) `lab fuzz`",
    Kind.EXPORT: r"\A(#.*\n)*# The scenario ",
    Kind.SWEEP: rf"\A(#.*\n)*# The (best variant of a sweep|queues of the sweep's best)|\A[\s\S]{{,400}}{REPORT_MARK}",
}


def kind_of(path: Path) -> Kind | None:
    """The kind of output that a file is, or None if the lab did not write it."""
    with contextlib.suppress(OSError, ValueError, InputError, pl.exceptions.PolarsError):
        if not path.is_file():
            return None
        if path.suffix == ".parquet":
            return _of_table(path)
        if path.suffix == ".json":
            return _of_summary(json.loads(path.read_bytes()))
        head = first_bytes(path, _HEAD).decode(errors="replace")
        return next((kind for kind, pattern in _HEADS.items() if re.match(pattern, head)), None)
    return None


def _of_table(path: Path) -> Kind | None:
    from pyarrow import parquet

    with path.open("rb") as file:
        footer = parquet.read_metadata(file)
    columns, jobs = footer.schema.names, path.with_name("jobs.parquet")
    if VERSION_KEY.encode() not in (footer.metadata or {}):
        return None
    if path != jobs:
        return _TABLES.get(path.stem) or (Kind.FINDINGS if kind_of(jobs) == Kind.FINDINGS else Kind.TRACE)
    if "duration" not in columns:
        return Kind.RESULTS
    is_kept = columns[:4] == ["trace", "submit", "duration", "job"]  # the order of `lab fuzz --keep` alone
    return Kind.FINDINGS if is_kept else Kind.TRACE


def _of_summary(summary: object) -> Kind | None:
    if not isinstance(summary, dict) or "format_version" not in summary:
        return None
    return Kind.SWEEP if "grid" in summary else Kind.RESULTS if "outcomes" in summary else None
