"""`sacct --json`, and the same from Slurm's REST API, from version 21.08 on. Steps are nested, and are no rows."""

from collections.abc import Sequence
from typing import Any

from lab.formats.column_maps import Reading
from lab.formats.importers.log import field, joined, listed, records_in, table_of
from lab.formats.importers.slurm.accounting import read_jobs
from lab.formats.raw_trace import RawTrace
from lab.formats.sniff import FileHead

NAME = "sacct-json"

_PATHS = {
    "JobID": ("job_id",),
    "User": ("user",),
    "Account": ("account",),
    "Partition": ("partition",),
    "NodeList": ("nodes",),
    "NNodes": ("allocation_nodes",),
    "ReqCPUS": ("required", "CPUs"),
    "Submit": ("time", "submission"),
    "Start": ("time", "start"),
    "End": ("time", "end"),
    "ElapsedRaw": ("time", "elapsed"),
    "TimelimitRaw": ("time", "limit"),
}
_TRES = {"AllocTRES": "allocated", "ReqTRES": "requested"}
_NOT_SET = ("4294967294", "4294967295")


def recognises(file: FileHead) -> bool:
    is_empty = file.has_keys("meta", "plugin", "jobs", "[Ss]lurm")
    return is_empty or file.has_keys("time", "submission", "(job_id|tres)")


def read_files(files: Sequence[FileHead], how: Reading) -> RawTrace:
    tables = (table_of(records_in(file.path), _rows, [*_PATHS, *_TRES], how) for file in files)
    return joined([read_jobs(table, how) for table in tables])


def _rows(job: Any) -> list[list[Any]]:
    plain = [_number(field(job, *path)) for path in _PATHS.values()]
    plain[0] = plain[0] and str(plain[0]).removesuffix(".0")  # with a point, it could be a step
    return [plain + [",".join(map(_pair, listed(field(job, "tres", key)))) for key in _TRES.values()]]


def _number(value: Any) -> Any:
    """From 23.02 on, a number may come as {set, infinite, number}."""
    if isinstance(value, dict):
        return value.get("number") if value.get("set", True) and not value.get("infinite") else None
    return None if str(value) in _NOT_SET else value


def _pair(tres: Any) -> str:
    name = "/".join(str(each) for each in (field(tres, "type"), field(tres, "name")) if each)
    return f"{name}={_number(field(tres, 'count')) or 0}"
