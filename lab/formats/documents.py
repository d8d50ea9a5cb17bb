"""YAML and JSON as plain lists and mappings that remember their lines.

Every scalar stays the text that was written: a queue may be called `no` or `1.10`, and `1e3` is for its field to read.
"""

import gc
import json
import re
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pydantic_core
import yaml

from lab.formats.files import encoding_of, first_bytes, opened, read_bytes, read_text, refuse_python, suffix_of
from lab.formats.rendering import refuse_template
from lab.model import limits
from lab.model.errors import InputError, quoted

Key = str | int

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = ("", "~", "null", "Null", "NULL")
_MERGE = "<<"
CAPTURE_MARK = b'{"apiVersion":"gpu-policy-lab/v1","kind":"Capture",'
"""How the first object in a file of `lab capture` starts."""
_SMALL_FILE = 2**18
_PARSED_AT_ONCE = 2**27  # bytes; the quicker parser hears no Ctrl-C, and takes most of a second for so many
_MANY_OBJECTS = 500_000
_TYPED = re.compile(r"[-+]?[0-9.][0-9.e+-]*|true|false|yes|no|on|off|[tfyn]", re.IGNORECASE)
_MOST_QUOTED = 100  # in one mapping
_BLANKS = re.compile(r"\s*")
_ESCAPE = re.compile(r"\\\\|(\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})", re.IGNORECASE)


class Keyed(dict[str, Any]):
    lines: dict[Key, int]
    in_quotes: Set[str] = frozenset()
    """The keys whose values are a number or a truth in quotes, which a reader with types takes for text."""


class Listed(list[Any]):
    lines: dict[Key, int]


_WITH_LINES = (Keyed, Listed)


@dataclass(slots=True)  # a frozen one takes three times as long to make
class Place:
    """A value, and where it was written."""

    value: Any
    file: str
    line: int | None = None
    keys: tuple[Key, ...] = ()

    def at(self, *keys: Key) -> "Place":
        value, line = self.value, self.line
        for key in keys:
            if isinstance(value, _WITH_LINES):
                line = value.lines.get(key, line)
            if isinstance(value, dict):
                value = value.get(key)
            else:
                value = value[key] if isinstance(value, list) and isinstance(key, int) else None
        return Place(value, self.file, line, self.keys + keys)

    def __str__(self) -> str:
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key[:80]}" for key in self.keys).removeprefix(".")
        return self.position + (f": {path}" if path else "")

    @property
    def position(self) -> str:
        return self.file + (f":{self.line}" if self.line else "")

    def error(self, problem: str) -> InputError:
        return InputError(f"{self}: {problem}")


def read_documents(path: Path) -> list[Place]:
    refuse_python(path)
    refuse_template(path)
    start = first_bytes(path, _SMALL_FILE)
    if start.startswith(CAPTURE_MARK):
        with without_collecting():
            return _last_states(history_in(path))
    head = start.decode(encoding_of(start), "replace")
    is_json = re.match(r'[\s\[]*\{\s*"', head) is not None
    is_dump = is_json and re.match(r'[\s\[]*\{\s*"(apiVersion|kind|items|metadata)"', head) is not None
    has_several = is_json and re.search(r"^(\{.*)?\}\s*[\r\n]\{", head, re.MULTILINE) is not None
    is_by_line = suffix_of(path) in (".jsonl", ".ndjson") or (has_several and re.match(r"\s*\{.*\}\s*[\r\n]", head))
    if (is_dump and len(start) == _SMALL_FILE) or (has_several and not is_by_line):
        return read_json(path)
    text = read_text(path)
    if is_by_line:
        lines = enumerate(text.split("\n"), 1)
        return [parse_json(line, str(path), number) for number, line in lines if line.strip()]
    if is_json or suffix_of(path) == ".json":
        text = _with_pairs_joined(text)
    try:
        return [each for each in parse_yaml(text, str(path)) if each.value is not None and not _is_helms(each)]
    except InputError:
        refuse_template(path, text)
        raise


def _is_helms(document: Place) -> bool:
    """Whether this is the header that `helm template` prints after it has fetched a chart from a registry."""
    return isinstance(document.value, dict) and document.value.keys() == {"Pulled", "Digest"}


def read_json(path: Path) -> list[Place]:
    """Reads machine-written JSON quickly. It keeps no line numbers within a value, and may parse numbers."""
    content = read_bytes(path, limits.DUMP_BYTES)
    if len(content) <= _PARSED_AT_ONCE:
        with without_collecting(), suppress(ValueError):
            return [Place(pydantic_core.from_json(content, allow_inf_nan=False), str(path))]
    del content
    return _one_after_the_other(path)


def history_in(path: Path) -> Iterator[Place]:
    """The lines that `lab capture --watch` wrote. It may have been killed in the last, or still be writing that."""
    with opened(path) as file:
        for number, line in enumerate(file, 1):
            try:
                yield Place(pydantic_core.from_json(line, allow_inf_nan=False), str(path), number)
            except ValueError as error:
                if line.endswith(b"\n") and line.strip():
                    raise InputError(f"{path}:{number}: not valid JSON: {error}; remove this line") from None


def _last_states(states: Iterable[Place]) -> list[Place]:
    """Only the last state of an object counts, and the others would take several times its memory."""
    latest: dict[object, tuple[str, Place]] = {}
    for place in states:
        uid, version = (str(place.at("metadata", key).value or "") for key in ("uid", "resourceVersion"))
        if (age := version.zfill(20)) >= latest.get(uid, ("",))[0]:
            latest[uid or place.line] = age, place
    return [place for _, place in latest.values()]


def _as_written(number: str) -> str:
    """Returns its argument. Calling Python lets Ctrl-C interrupt a long parse."""
    return number


def _one_after_the_other(path: Path) -> list[Place]:
    text = read_text(path, limits.DUMP_BYTES)
    decoder = json.JSONDecoder(parse_float=_as_written, parse_int=_as_written, parse_constant=str)
    found: list[Place] = []
    end, counted_to, line = 0, 0, 1
    with without_collecting():
        while (first := _BLANKS.match(text, end).end()) < len(text):  # type: ignore[union-attr]
            line, counted_to = line + text.count("\n", counted_to, first), first
            try:
                value, end = decoder.raw_decode(text, first)
            except json.JSONDecodeError as error:
                fix = "; is the file cut off?" if error.pos >= len(text.rstrip()) or "Unterminated" in error.msg else ""
                raise InputError(f"{path}:{error.lineno}: not valid JSON: {error.msg}{fix}") from None
            except RecursionError:
                raise Place(None, str(path), line).error(_TOO_DEEP) from None
            found.append(Place(value, str(path), line))
    if re.search(r"\\u[dD][89a-fA-F]", text) and re.search(r"\\u[dD][89a-fA-F]", _ESCAPE.sub("", text)):
        raise InputError(f"{path}: not valid JSON: it has half of a surrogate pair")
    return found


@contextmanager
def without_collecting() -> Iterator[None]:
    """Pauses the garbage collector, which would scan the millions of mappings of a dump again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on and gc.get_count()[0] > _MANY_OBJECTS and not gc.get_freeze_count():
            gc.freeze()  # these two make all of them old, so that no collection of young objects meets them
            gc.unfreeze()
        if was_on:
            gc.enable()


def _with_pairs_joined(text: str) -> str:
    """Decodes escaped surrogate pairs. JSON is parsed as YAML to keep line numbers, and YAML lacks them."""
    return _ESCAPE.sub(lambda match: json.loads(f'"{match[1]}"') if match[1] else match[0], text)


def top_keys(path: Path) -> set[str]:
    """The top-level keys of a small YAML file, which tell a policy or a recipe from a scenario."""
    if path.suffix.lower() not in (".yaml", ".yml", ".json") or not path.is_file() or path.stat().st_size > _SMALL_FILE:
        return set()
    documents = read_documents(path)
    return set(documents[0].value) if len(documents) == 1 and isinstance(documents[0].value, dict) else set()


def parse_json(text: str, file: str, line: int | None = None) -> Place:
    place = Place(None, file, line)
    try:
        value = json.loads(text, parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_without_repeats)
        if "\\ud" in text.lower():
            json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise place.error(f"not valid JSON: {error.msg} (column {error.colno})") from None
    except UnicodeEncodeError:
        raise place.error("not valid JSON: it has half of a surrogate pair") from None
    except RecursionError:
        raise place.error(_TOO_DEEP) from None
    except ValueError as error:
        raise place.error(str(error)) from None
    return Place(value, file, line)


def _without_repeats(pairs: Sequence[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        repeated = next(key for (key, _), kept in zip(pairs, [*mapping, None], strict=False) if key != kept)
        raise ValueError(_repeated(repeated))
    return mapping


def _repeated(key: str) -> str:
    return f"the key {quoted(key)} is there twice; keep one"


_TOO_DEEP = f"nested deeper than the limit of {limits.DOCUMENT_DEPTH} levels"


_SLIPS = {
    "^ *\t.*\\Z": "this line is indented with a tab, so use spaces",
    "^ *```.*\\Z": "this line is Markdown's, so remove it",
    "\N{NO-BREAK SPACE}": "this line or the one before it has a no-break space, so type a plain one",
}


def _slip_at(text: str, line: int | None) -> str:
    """What an editor or a web page left there, which the parser's own words do not name."""
    near = "\n".join(text.split("\n", line)[max(line - 2, 0) : line]) if line else ""
    return next((f"; {words}" for pattern, words in _SLIPS.items() if re.search(pattern, near, re.MULTILINE)), "")


def parse_yaml(text: str, file: str) -> list[Place]:
    try:
        return list(_Builder(file).documents(yaml.parse(text, _LOADER)))
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        began = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
        place = Place(None, file, mark.line + 1 if mark else None)
        raise place.error(f"not valid YAML: {error.problem}{began}{_slip_at(text, place.line)}") from None
    except (yaml.YAMLError, UnicodeError) as error:
        line = text.count("\n", 0, getattr(error, "position", 0)) + 1
        raise Place(None, file, line).error(f"not valid YAML: {str(error).splitlines()[0]}") from None


@dataclass
class _Open:
    """A list or mapping that is still being parsed."""

    value: Keyed | Listed
    line: int
    anchor: str | None
    size: int = 1
    key: str | None = None

    def note_quotes(self, text: str) -> None:
        mapping = self.value
        if self.key and isinstance(mapping, Keyed) and len(mapping.in_quotes) < _MOST_QUOTED and _TYPED.fullmatch(text):
            mapping.in_quotes = {*mapping.in_quotes, self.key}


class _Builder:
    """Builds values from YAML events. PyYAML's own composer limits neither depth nor the expansion of aliases."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.stack: list[_Open] = []
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.aliased = 0

    def documents(self, events: Iterable[Any]) -> Iterator[Place]:
        for event in events:
            line, anchor = event.start_mark.line + 1, None
            value: Any
            if isinstance(event, yaml.ScalarEvent):
                is_null = event.implicit[0] and event.value in _NULLS
                value, size, anchor = None if is_null else event.value, 1, event.anchor
                if event.style and self.stack and self.stack[-1].key is not None:
                    self.stack[-1].note_quotes(event.value)
            elif isinstance(event, yaml.CollectionStartEvent):
                self._open(Keyed() if isinstance(event, yaml.MappingStartEvent) else Listed(), line, event.anchor)
                continue
            elif isinstance(event, yaml.CollectionEndEvent):
                done = self.stack.pop()
                value, size, anchor, line = self._merged(done), done.size, done.anchor, done.line
            elif isinstance(event, yaml.AliasEvent):
                value, size = self._alias(event.anchor, line)
            else:
                continue
            if anchor:
                self.anchors[anchor] = value, size
            if self.stack:
                self._add(self.stack[-1], value, size, line)
            else:
                yield Place(value, self.file, line)

    def _open(self, value: Keyed | Listed, line: int, anchor: str | None) -> None:
        if len(self.stack) == limits.DOCUMENT_DEPTH:
            raise self._error(line, _TOO_DEEP)
        value.lines = {}
        self.stack.append(_Open(value, line, anchor))

    def _alias(self, anchor: Any, line: int) -> tuple[Any, int]:
        if anchor not in self.anchors:
            raise self._error(line, "this alias has no finished anchor before it; if it is text, put it in quotes")
        self.aliased += self.anchors[anchor][1]
        if self.aliased > limits.ALIASED_VALUES:
            problem = f"aliases unfold to more than the limit of {limits.ALIASED_VALUES:,} values; use `count`"
            raise self._error(line, problem)
        return self.anchors[anchor]

    def _add(self, parent: _Open, value: Any, size: int, line: int) -> None:
        parent.size += size
        if isinstance(parent.value, Listed):
            parent.value.lines[len(parent.value)] = line
            parent.value.append(value)
        elif parent.key is not None:
            parent.value[parent.key], parent.key = value, None
        elif not isinstance(value, str):
            raise self._error(line, "a key must be a name")
        elif value in parent.value:
            raise self._error(line, "a key is there twice; keep one" if self._is_in_data else _repeated(value))
        else:
            parent.key, parent.value.lines[value] = value, line

    def _merged(self, done: _Open) -> Keyed | Listed:
        if isinstance(done.value, Keyed) and _MERGE in done.value:
            bases = done.value.pop(_MERGE)
            for base in bases if isinstance(bases, list) else [bases]:
                if not isinstance(base, Keyed):
                    raise self._error(done.value.lines[_MERGE], "`<<` takes a mapping, or a list of them")
                for key in (key for key in base if key not in done.value):
                    done.value[key], done.value.lines[key] = base[key], base.lines[key]
        return done.value

    @property
    def _is_in_data(self) -> bool:
        """Whether the parser is within what may be a Secret's content. The object's `kind` may come later."""
        return any(each.key in ("data", "stringData") for each in self.stack)

    def _error(self, line: int, problem: str) -> InputError:
        if self._is_in_data:
            return Place(None, self.file, line).error(problem)
        keys = tuple(each.key or "" if isinstance(each.value, Keyed) else len(each.value) for each in self.stack[:4])
        return Place(None, self.file, line, tuple(key for key in keys if key != "")).error(problem)
