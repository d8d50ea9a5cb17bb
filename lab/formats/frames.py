"""Polars, pandas and Arrow frames in place of files. They are read as a Parquet file of the same columns would be."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Protocol

import polars as pl

from lab.formats.raw_trace import SourceTable, with_origin
from lab.formats.tables import LAYOUTS
from lab.model import limits
from lab.model.errors import InputError, quoted, suggestion
from lab.model.trace import QUOTAS

_CLUSTER_TABLES = ("nodes", "queues", "objects")
_ONLY_OF_QUEUES = (*QUOTAS, "weight", "parent", "priority", "reclaimable", "state")


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


FrameLike = pl.DataFrame | pl.LazyFrame | ArrowStream


@dataclass(frozen=True, eq=False)
class FrameTable:
    kind: str
    frame: pl.DataFrame

    @property
    def path(self) -> Path:
        """The name of the frame in messages."""
        return Path(f"<{self.kind} frame>")

    @property
    def scan(self) -> pl.LazyFrame:
        return with_origin(self.frame.lazy(), self.frame.columns)

    def collect(self, query: pl.LazyFrame) -> SourceTable:
        path = self.path
        return SourceTable(query.collect(), lambda origin, column: f"{path}: row {origin + 1}: {column}")


@dataclass(frozen=True, eq=False)
class Frames:
    """A single frame, whose kind follows from its use, or several, keyed by the names of a trace's tables."""

    given: Mapping[str | None, pl.DataFrame]

    def __str__(self) -> str:
        return "<frame>"

    def as_trace(self) -> dict[str, FrameTable]:
        tables = {kind or "jobs": FrameTable(kind or "jobs", frame) for kind, frame in self.given.items()}
        if "jobs" not in tables:
            raise InputError(f"{self}: a trace needs jobs; add their frame under the key 'jobs'")
        return tables

    def as_cluster(self) -> dict[str, FrameTable]:
        kinds = {kind or _kind_of(frame): frame for kind, frame in self.given.items()}
        return {kind: FrameTable(kind, frame) for kind, frame in kinds.items() if kind in _CLUSTER_TABLES}

    @cached_property
    def digest(self) -> bytes:
        whole = hashlib.sha256()
        for kind, frame in self.given.items():
            whole.update(repr((kind, frame.schema)).encode())
            whole.update(frame.hash_rows().to_numpy().tobytes() if frame.width else b"")
        return whole.digest()


TraceLike = str | PathLike[str] | FrameLike | Mapping[str, FrameLike] | Frames


def framed(given: Any) -> Any:
    """Wraps data frames in `Frames`, and returns anything else unchanged."""
    if _is_frame(given):
        return Frames({None: _in_polars(given, "<frame>")})
    if not (isinstance(given, Mapping) and any(map(_is_frame, given.values()))):
        return given
    for kind, frame in given.items():
        if kind not in LAYOUTS:
            raise InputError(f"<frame>: unknown table {quoted(kind)}; {suggestion(str(kind), LAYOUTS)}")
        if not _is_frame(frame):
            raise InputError(f"<{kind} frame>: this is a {type(frame).__name__}; give a Polars, pandas or Arrow frame")
    return Frames({kind: _in_polars(given[kind], f"<{kind} frame>") for kind in LAYOUTS if kind in given})


def opened(given: Any) -> str | Path | Frames:
    """A TRACE or a cluster, as the readers take it."""
    found = framed(given)
    if isinstance(found, str | Frames):
        return found
    if isinstance(found, PathLike):
        return Path(found)
    raise InputError(
        f"{quoted(given)}: this is a {type(given).__name__}; give a path, a bundled name, or a Polars, pandas or "
        "Arrow frame"
    )


def _is_frame(given: Any) -> bool:
    return isinstance(given, pl.LazyFrame) or hasattr(type(given), "__arrow_c_stream__") or _is_pandas(given)


def _is_pandas(given: Any) -> bool:
    return any(each.__module__.startswith("pandas") and each.__name__ == "DataFrame" for each in type(given).__mro__)


def _in_polars(given: Any, name: str) -> pl.DataFrame:
    from pyarrow import ArrowException

    try:
        if _is_pandas(given):  # an index that has a name is data
            named = [each for each in given.index.names if each is not None and each not in given.columns]
            frame = pl.from_pandas(given.reset_index(named) if named else given)
        else:
            frame = given.collect() if isinstance(given, pl.LazyFrame) else pl.DataFrame(given)
    except (pl.exceptions.PolarsError, ArrowException, TypeError, ValueError) as error:
        cause = next(iter(str(error).splitlines()), "")[:200]
        raise InputError(f"{name}: cannot be read ({cause}); give each column one name and one type") from None
    if frame.height > limits.ROWS:
        raise InputError(f"{name}: more rows than the limit of {limits.ROWS:,}; split it")
    for column in (column for column, dtype in frame.schema.items() if dtype == pl.Object):
        raise InputError(f"{name}: {column}: this holds Python objects; convert it to text or numbers, or drop it")
    return frame.with_columns(pl.selectors.categorical().cast(pl.String))


def _kind_of(frame: pl.DataFrame) -> str:
    names = {name.lower().partition(":")[0].strip() for name in frame.columns}
    if "manifest" in names:
        return "objects"
    return "nodes" if names.isdisjoint(_ONLY_OF_QUEUES) else "queues"
