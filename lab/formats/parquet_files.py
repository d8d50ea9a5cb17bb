"""A Parquet table: one file, or a folder of parts."""

import bisect
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from lab.formats.draft import Sheet, with_origin
from lab.formats.files import first_bytes
from lab.model import limits
from lab.model.errors import InputError, quoted
from lab.model.result import FORMAT_VERSION

MAGIC = b"PAR1"
VERSION_KEY = "lab.format_version"
METADATA = {VERSION_KEY: str(FORMAT_VERSION)}


class ParquetTable:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.files = _parts(path) if path.is_dir() else [path]
        scans, self.first_rows = [], [0]
        for file in self.files:
            first_bytes(file, len(MAGIC))
            with _whole(file):
                _check_version(file, pl.read_parquet_metadata(file.absolute()).get(VERSION_KEY))
                # A scan that has been asked for its schema no longer skips row groups, so each question gets its own.
                scans.append(with_origin(_scan(file), _scan(file).collect_schema(), self.first_rows[-1]))
                self.first_rows.append(self.first_rows[-1] + _scan(file).select(pl.len()).collect().item())
            if self.first_rows[-1] > limits.ROWS:
                raise InputError(f"{path}: more rows than the limit of {limits.ROWS:,}; split it")
        with _whole(path):
            self.scan = pl.concat(scans, how="diagonal_relaxed")
            self.scan.collect_schema()

    def collect(self, query: pl.LazyFrame) -> Sheet:
        with _whole(self.path):
            return Sheet(query.collect(), self._locate)

    def _locate(self, origin: int, column: str) -> str:
        part = bisect.bisect_right(self.first_rows, origin) - 1
        return f"{self.files[part]}: row {origin - self.first_rows[part] + 1}: {column}"


def _scan(file: Path) -> pl.LazyFrame:
    return pl.scan_parquet(file.absolute(), glob=False, hive_partitioning=False)


def _parts(folder: Path) -> list[Path]:
    parts = sorted(file for file in folder.rglob("*.parquet") if file.is_file() and file.name[0] not in "._")
    if not parts:
        raise InputError(f"{folder}: this folder holds no .parquet file")
    for part in parts:
        if "=" in str(part.parent.relative_to(folder)):
            raise InputError(f"{part.parent}: folders named column=value are not read; write the parts side by side")
    return parts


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
