"""Finds out what a file is from its first bytes: its format and, for CSV, its encoding, separator and header line.

Detection and reading both ask here, so they cannot disagree. `files.opened` has already undone any compression.
"""

import collections
import csv
import io
import itertools
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lab.formats.files import encoding_of, first_bytes, not_text, refuse_archive, suffix_of
from lab.formats.parquet_files import MAGIC, ParquetTable
from lab.formats.raw_trace import plain_name
from lab.model.errors import InputError, quoted
from lab.model.units import CPU, GPU, MEMORY, PODS

LINES_ABOVE = 30
"""A header is looked for in so many lines: a title or an export's details may come first."""
_USUAL_RESOURCES = (CPU, "gpu", GPU, MEMORY, PODS, "ephemeral-storage", "hugepages-2Mi", "hugepages-1Gi")


def squashed(name: str) -> str:
    """`Submit Time`, `submitTime` and `submit_time` are one name."""
    return re.sub(r'[\s_"-]', "", name.lower())


def spelt_as_known(written: list[str], known: Iterable[str]) -> dict[str, str]:
    """Maps each column that is a variant spelling of a known name to that name."""
    spellings = {squashed(name): name for name in reversed(written)}
    return {spellings[squashed(name)]: name for name in known if squashed(name) in spellings and name not in written}


def amounts_as_known(written: list[str], prefixes: Iterable[str]) -> dict[str, str]:
    """Maps each column that is spelt like `Capability: GPU` to the lab's spelling."""
    parts = {name: name.partition(":") for name in written}
    known = {
        name: f"{squashed(prefix)}:{_resource(resource.strip(), prefix.islower())}"
        for name, (prefix, _, resource) in parts.items()
        if resource.strip() and f"{squashed(prefix)}:" in prefixes
    }
    first = {own: name for name, own in reversed(known.items())}
    return {name: own for own, name in first.items() if own not in written}


def _resource(name: str, is_as_typed: bool) -> str:
    """Normalises a resource's name. Case matters in `example.com/FPGA`, unless the domain has capitals too."""
    domain, _, last = name.rpartition("/")
    keeps_case = (domain.islower() if domain else is_as_typed) and last.lower() != "gpu"
    usual = (each for each in _USUAL_RESOURCES if squashed(each) == squashed(name))
    return next(usual, name if keeps_case else name.lower())


DOCUMENT_SUFFIXES = (".yaml", ".yml", ".json", ".jsonl", ".ndjson")
HEAD_BYTES = 2**18
_SEARCHED_BYTES = 2**17
_SEPARATORS = ",;\t|"
_SCENARIO_LISTS = "nodes|queues|jobs|changes|manifests|expect"
_DOCUMENT_KEYS = f"{_SCENARIO_LISTS}|name|about|policy|apiVersion|kind|items|metadata"


@dataclass(frozen=True)
class FileHead:
    """The start of a file. It is read once, when it is first needed."""

    path: Path

    @cached_property
    def start(self) -> bytes:
        return first_bytes(self.path, HEAD_BYTES)

    @property
    def encoding(self) -> str:
        return encoding_of(self.start)

    @cached_property
    def is_parquet(self) -> bool:
        return self.path.is_dir() or self.start.startswith(MAGIC) or suffix_of(self.path) == ".parquet"

    @cached_property
    def text(self) -> str:
        return "" if self.is_parquet else self.start[:_SEARCHED_BYTES].decode(self.encoding, "replace").lstrip()

    @cached_property
    def raw_lines(self) -> list[str]:
        """The lines as a CSV reader counts them, with their endings."""
        return io.StringIO(self.start.decode(self.encoding, "replace"), newline="").readlines()

    @cached_property
    def header_candidates(self) -> dict[int, list[str]]:
        """The cells of each line that may be a CSV header, by the line's index."""
        filled = itertools.islice((each for each in enumerate(self.raw_lines) if each[1].strip()), LINES_ABOVE)
        return {index: line.split(_separator_of(line)) for index, line in filled}

    @cached_property
    def lines(self) -> list[str]:
        """The first lines that are not blank."""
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
        """The keys of the first JSON object, up to its first nested value."""
        return set(re.findall(r'"([^"]*)"\s*:', re.split(r"[\[{}]", self.text.lstrip("[{ \t\r\n"))[0]))

    @cached_property
    def headers(self) -> list[set[str]]:
        """The column names of each possible header, as `squashed` spells them."""
        if self.is_parquet:
            return [set(map(squashed, ParquetTable(self.path, ()).scan.collect_schema()))]
        if self.is_json:
            return [set(map(squashed, self._first_keys))]
        return [set(map(squashed, cells)) for cells in self.header_candidates.values()]

    def has_columns(self, *names: str, least: int | None = None) -> bool:
        wanted = set(map(squashed, names))
        return any(len(wanted & cells) >= (least or len(wanted)) for cells in self.headers)

    @property
    def table_format(self) -> str:
        return "parquet" if self.is_parquet else "jsonl" if self.is_json else "csv"


@dataclass(frozen=True, kw_only=True)
class CsvLayout:
    path: Path
    encoding: str
    separator: str
    names: Sequence[str]
    first_line: int
    """The number of lines above the first row."""


def sniff_csv(file: FileHead, known: Collection[str], names: Sequence[str]) -> CsvLayout:
    """Takes the line with most of the `known` names as the header. A file without one gets `names`, if given."""
    refuse_archive(file.path, file.start)
    candidates, wanted = file.header_candidates, set(map(squashed, known))
    if not candidates:
        raise InputError(f"{file.path}: the file is empty; it needs a header row, such as submit,duration,gpu")
    if "\0" in file.raw_lines[min(candidates)]:
        raise not_text(file.path, 1)

    def score(index: int) -> tuple[int, int]:
        matches = len(wanted.intersection(map(squashed, candidates[index])))
        return matches, 0 if matches else sum(any(map(str.isalpha, cell)) for cell in candidates[index])

    top = max(candidates, key=score)
    if names and score(top)[0] < 2:
        rows = (index for index in candidates if sum(map(bool, _record_at(file, index)[0])) > 2)
        top = first_line = next(rows, min(candidates))
        cells, _ = _record_at(file, top)
        columns = [*names, *[f"column {len(cells)}"] * (len(cells) == len(names) + 1 and not cells[-1].strip())]
    else:
        cells, first_line = _record_at(file, top)
        columns = _column_names(f"{file.path}:{top + 1}", cells)
    separator = _separator_of(file.raw_lines[top])
    return CsvLayout(path=file.path, encoding=file.encoding, separator=separator, names=columns, first_line=first_line)


def _separator_of(line: str) -> str:
    return max(_SEPARATORS, key=line.count)


def _record_at(file: FileHead, index: int) -> tuple[list[str], int]:
    """Parses the record that starts on a line. Returns its cells, and the index of the line after it."""
    lines = file.raw_lines[index:]
    reader = csv.reader(lines, delimiter=_separator_of(lines[0]), skipinitialspace=True)
    try:
        return next(reader), index + reader.line_num
    except csv.Error as error:
        raise InputError(f"{file.path}:{index + 1}: not valid CSV: {error}; is a quote left open?") from None


def _column_names(where: str, written: list[str]) -> list[str]:
    names = [plain_name(name.strip()) or f"column {index}" for index, name in enumerate(written, 1)]
    if any("\ufffd" in name for name in names):
        raise InputError(f"{where}: this is not UTF-8 text; save the file as UTF-8")
    for name, count in collections.Counter(names).items():
        if count > 1:
            raise InputError(f"{where}: the column {quoted(name)} is there twice; keep one")
    return names
