"""A Parquet table: one file, or a folder of parts."""

import bisect
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from lab.formats.ambiguous_values import StoredTable
from lab.formats.files import first_bytes, is_plain
from lab.formats.raw_trace import SourceTable, with_origin
from lab.model import limits
from lab.model.errors import InputError, quoted
from lab.model.result import FORMAT_VERSION

MAGIC = b"PAR1"
VERSION_KEY = "lab.format_version"
CLOCK_KEY, POLICY_KEY = "lab.clock_start", "lab.policy"
"""Of an import: the timestamp at which its clock starts, and as JSON the policy that its input implied."""
METADATA = {VERSION_KEY: str(FORMAT_VERSION)}


class ParquetTable:
    def __init__(self, path: Path, required: Sequence[str]) -> None:
        self.path = path
        self.files = _parts(path) if path.is_dir() else [path]
        scans, schemas, self.first_rows = [], {}, [0]
        for file in self.files:
            source = file.absolute() if is_plain(file) else first_bytes(file, -1)
            with _whole(file):
                self.metadata = pl.read_parquet_metadata(source)
                _check_version(file, self.metadata.get(VERSION_KEY))
                # A scan that has been asked for its schema no longer skips row groups, so each question gets its own.
                schemas[file] = _scan(source).collect_schema()
                scans.append(with_origin(_scan(source), schemas[file], self.first_rows[-1]))
                self.first_rows.append(self.first_rows[-1] + _scan(source).select(pl.len()).collect().item())
            if self.first_rows[-1] > limits.ROWS:
                raise InputError(f"{path}: more rows than the limit of {limits.ROWS:,}; split it")
        _check_alike(schemas, required)
        with _whole(path):
            self.scan = pl.concat(scans, how="diagonal_relaxed")
            self.scan.collect_schema()

    def collect(self, query: pl.LazyFrame) -> SourceTable:
        with _whole(self.path):
            return (StoredTable if VERSION_KEY in self.metadata else SourceTable)(query.collect(), self._locate)

    def _locate(self, origin: int, column: str) -> str:
        part = bisect.bisect_right(self.first_rows, origin) - 1
        return f"{self.files[part]}: row {origin - self.first_rows[part] + 1}: {column}"


def _scan(source: Path | bytes) -> pl.LazyFrame:
    return pl.scan_parquet(source, glob=False, hive_partitioning=False)


def _parts(folder: Path) -> list[Path]:
    """All files but the hidden ones, with part-2 before part-10."""
    parts = [
        file
        for file in folder.rglob("*")
        if file.is_file() and not any(step[0] in "._" for step in file.relative_to(folder).parts)
    ]
    if not parts:
        raise InputError(f"{folder}: this folder holds no .parquet file")
    for part in parts:
        if "=" in str(part.parent.relative_to(folder)):
            raise InputError(f"{part.parent}: folders named column=value are not read; write the parts side by side")
        if part.suffix != ".parquet" and first_bytes(part, len(MAGIC)) != MAGIC:
            raise InputError(f"{part}: this is among the parts of a table, and is not Parquet; move it out")
    return sorted(parts, key=lambda part: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(part)), part))


def _check_alike(schemas: dict[Path, pl.Schema], required: Sequence[str]) -> None:
    """Refuses parts whose column types differ. Polars would join them, and read microseconds as seconds."""
    seen: dict[str, tuple[Path, pl.DataType]] = {}
    for file, schema in schemas.items():
        for column, dtype in schema.items():
            first, known = (file, dtype) if dtype == pl.Null else seen.setdefault(column, (file, dtype))
            if _family(dtype) != _family(known):
                raise InputError(f"{file}: {column}: this is {dtype}, and {known} in {first.name}; write them alike")
    for column, (first, _) in seen.items():
        for file, schema in schemas.items():
            if column.lower() in required and column not in schema:
                raise InputError(f"{file}: {column}: {first.name} has this column, and every part needs it; add it")


def _family(dtype: pl.DataType) -> object:
    if dtype.is_numeric():
        return "number"
    return "text" if dtype in (pl.String, pl.Categorical, pl.Enum) else dtype.base_type()


def _check_version(file: Path, version: str | None) -> None:
    if version is not None and version not in map(str, range(1, FORMAT_VERSION + 1)):
        raise InputError(
            f"{file}: {VERSION_KEY}: this file has version {quoted(version)}, and this lab reads up to "
            f"{FORMAT_VERSION}; upgrade gpu-policy-lab"
        )


@contextmanager
def _whole(path: Path) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = next(iter(str(error).splitlines()), "")[:200]
        raise InputError(f"{path}: not a whole Parquet table ({cause}); if it was cut off, copy it again") from None
