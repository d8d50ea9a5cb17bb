"""The start of a file, by which its format is told."""

import itertools
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import polars as pl

from lab.formats.csv_files import read_csv
from lab.formats.files import encoding_of, first_bytes, suffix_of
from lab.formats.headers import LINES_ABOVE, squashed
from lab.formats.json_rows import read_json_rows
from lab.formats.parquet_files import MAGIC, ParquetTable
from lab.formats.raw_trace import BadRows, SourceTable

DOCUMENT_SUFFIXES = (".yaml", ".yml", ".json", ".jsonl", ".ndjson")
_BYTES = 2**17
_SCENARIO_LISTS = "nodes|queues|jobs|changes|manifests|expect"
_DOCUMENT_KEYS = f"{_SCENARIO_LISTS}|name|about|policy|apiVersion|kind|items|metadata"


@dataclass(frozen=True)
class FileHead:
    path: Path

    @cached_property
    def start(self) -> bytes:
        return first_bytes(self.path, _BYTES)

    @cached_property
    def is_parquet(self) -> bool:
        return self.path.is_dir() or self.start.startswith(MAGIC) or suffix_of(self.path) == ".parquet"

    @cached_property
    def text(self) -> str:
        return "" if self.is_parquet else self.start.decode(encoding_of(self.start), "replace").lstrip()

    @cached_property
    def lines(self) -> list[str]:
        """The first that are not blank."""
        return list(itertools.islice(filter(None, map(str.strip, self.text.splitlines())), LINES_ABOVE))

    @property
    def is_json(self) -> bool:
        return re.match(r'(\[\s*)*\{\s*["}]|\[\s*\]', self.text) is not None

    def has_keys(self, *keys: str) -> bool:
        return self.is_json and all(re.search(rf'"{key}"\s*:', self.text) for key in keys)

    @cached_property
    def is_document(self) -> bool:
        """Whether it holds scenarios or manifests, and not the rows of a table."""
        if self.is_json:
            has_parts = re.search(rf'"({_SCENARIO_LISTS}|items|metadata)"\s*:\s*[\[{{]|"apiVersion"', self.text)
            keys = set(re.findall(r'"([^"]*)"\s*:', self.text.partition("}")[0]))
            is_flat = len(keys - {*_DOCUMENT_KEYS.split("|"), "source"}) >= 2
            is_many = self.text.startswith("[") or self.lines[0].endswith("}")
            return not (is_many and is_flat and (not has_parts or {"submit", "duration"} <= self._first_keys))
        first = next((line for line in self.lines if not line.startswith("#")), "")
        is_yaml = re.match(rf"---(\s|$)|(- |\{{ ?)?({_DOCUMENT_KEYS}|Pulled):(\s|$)", first) is not None
        is_named = suffix_of(self.path) in DOCUMENT_SUFFIXES
        return not self.is_parquet and not self.has_columns("submit", "duration") if is_named else is_yaml

    @property
    def _first_keys(self) -> set[str]:
        """Those before anything nested."""
        return set(re.findall(r'"([^"]*)"\s*:', re.split(r"[\[{}]", self.text.lstrip("[{ \t\r\n"))[0]))

    @cached_property
    def headers(self) -> list[set[str]]:
        """The cells of each line that may be the header."""
        if self.is_parquet:
            return [set(map(squashed, ParquetTable(self.path, ()).scan.collect_schema()))]
        if self.is_json:
            return [set(map(squashed, self._first_keys))]
        return [set(map(squashed, re.split(r"\|#?|[,;\t]", line))) for line in self.lines]

    def has_columns(self, *names: str, least: int | None = None) -> bool:
        wanted = set(map(squashed, names))
        return any(len(wanted & cells) >= (least or len(wanted)) for cells in self.headers)

    @property
    def table_format(self) -> str:
        return "parquet" if self.is_parquet else "jsonl" if self.is_json else "csv"

    def rows(self, known: Collection[str], names: Sequence[str] = (), bad: BadRows | None = None) -> SourceTable:
        """The whole table, as `read_csv` gives one."""
        if self.is_parquet:
            table = ParquetTable(self.path, ())
            sheet = table.collect(table.scan)
            return replace(sheet.with_columns(pl.col(pl.String).replace("", None)), bad=bad)
        if self.is_json:
            return read_json_rows(self.path, self.text.startswith("["), bad)
        return read_csv(self.path, known, names, bad)
