"""A Parquet file that grows piece by piece."""

import base64
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO

import numpy as np
import polars as pl
import pyarrow as pa
from pyarrow import parquet

_LEAST_ROWS_A_GROUP = 50_000
_MOST_ROWS_A_GROUP = 250_000
_ANY_READER = pl.CompatLevel.oldest()
_SORTED = ("trace", "time", "submit")
_CODED_TEXT = pa.dictionary(pa.int32(), pa.large_string())


class ParquetWriter:
    """Small pieces wait for more, since each group of rows has a fixed cost.

    An enum is stored as plain text. Its codes go into the file as they are, which spares hashing each word.
    """

    def __init__(self, file: BinaryIO, first: pl.DataFrame, metadata: Mapping[str, str]) -> None:
        self._waiting: list[Any] = []
        self._rows = 0
        as_text = first.clear().cast({pl.Enum: pl.String})
        stored = as_text.to_arrow(compat_level=_ANY_READER).schema.with_metadata(metadata)
        self._schema = pa.schema(
            field.with_type(_CODED_TEXT) if dtype == pl.Enum else field
            for field, dtype in zip(stored, first.dtypes, strict=True)
        )
        leaves = {path: kind for field in stored for path, kind in _leaves(field.name, field.type)}
        integers = [path for path, kind in leaves.items() if pa.types.is_integer(kind)]
        # Dictionaries of numbers, statistics of unsorted columns, and compressing what is packed into bits already
        # would double the time and gain nothing.
        self._writer = parquet.ParquetWriter(
            file,
            self._schema,
            compression={path: "zstd" for path in leaves if path not in integers},
            use_dictionary=[path for path, kind in leaves.items() if pa.types.is_large_string(kind)],
            column_encoding=dict.fromkeys(integers, "DELTA_BINARY_PACKED"),
            write_statistics=[name for name in _SORTED if name in first.columns],
            write_batch_size=2**15,
            store_schema=False,
        )
        self._writer.add_key_value_metadata({**metadata, "ARROW:schema": base64.b64encode(stored.serialize())})

    def append(self, frame: pl.DataFrame) -> None:
        columns = [_as_arrow(column, field.type) for column, field in zip(frame, self._schema, strict=True)]
        self._waiting.append(pa.table(columns, schema=self._schema))
        self._rows += frame.height
        if self._rows >= _LEAST_ROWS_A_GROUP:
            self._write()

    def close(self) -> None:
        with self._writer:
            self._write()

    def _write(self) -> None:
        tables, rows, self._waiting, self._rows = self._waiting, self._rows, [], 0
        if rows:
            self._writer.write_table(pa.concat_tables(tables), _MOST_ROWS_A_GROUP)


def _leaves(path: str, kind: Any) -> Iterator[tuple[str, Any]]:
    """The plain columns in which Parquet stores a column, by its names for them."""
    if pa.types.is_large_list(kind):
        yield from _leaves(f"{path}.list.element", kind.value_type)
    elif pa.types.is_struct(kind):
        for member in kind:
            yield from _leaves(f"{path}.{member.name}", member.type)
    else:
        yield path, kind


def _as_arrow(column: pl.Series, kind: Any) -> Any:
    if kind == _CODED_TEXT:
        return _widened(column.to_arrow(compat_level=_ANY_READER))
    if column.null_count() == len(column):  # this is far quicker than converting it
        return pa.nulls(len(column), kind)
    return column.to_arrow(compat_level=_ANY_READER)


def _widened(coded: Any) -> Any:
    """An enum's codes are as narrow as its words allow, so those of two pieces may differ. NumPy casts quickest."""
    known, codes = coded.buffers()
    wide = np.frombuffer(codes, f"u{coded.type.index_type.byte_width}").astype(np.int32)
    buffers = [known, pa.py_buffer(wide)]
    return pa.DictionaryArray.from_buffers(_CODED_TEXT, len(coded), buffers, coded.dictionary, offset=coded.offset)
