"""Reads the JSON that kubectl prints as it comes, and holds only one object of a list at a time."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

_BLANKS = re.compile(r"[\s,:]*")
"""With the marks between values, which JSON that a program wrote has in the right places."""
_LARGEST_VALUE = 2**24
"""In characters. No API server stores an object of a quarter of that."""
_DECODER = json.JSONDecoder()


class NotJsonError(ValueError):
    pass


def objects_in(read: Callable[[], bytes], may_be_empty: bool = False) -> Iterator[dict[str, Any]]:
    """Each mapping at the top or, if it has `items`, each of those. `read` returns nothing only at the end."""
    stream = _Stream(read)
    if not (stream.next_character() or may_be_empty):
        raise NotJsonError
    while stream.next_character():
        stream.skip("{")
        members, is_list = {}, False
        while stream.next_character() != "}":
            key = stream.value()
            if key == "items" and stream.next_character() == "[":
                yield from _items(stream)
            else:
                members[str(key)] = stream.value()
            is_list |= key == "items"
        stream.skip("}")
        if not is_list:
            yield members


def _items(stream: "_Stream") -> Iterator[dict[str, Any]]:
    stream.skip("[")
    while stream.next_character() != "]":
        if not isinstance(item := stream.value(), dict):
            raise NotJsonError
        yield item
    stream.skip("]")


class _Stream:
    def __init__(self, read: Callable[[], bytes]) -> None:
        self._read, self._decode = read, codecs.getincrementaldecoder("utf-8")("replace").decode
        self._text, self._at = "", 0

    def next_character(self) -> str:
        """Empty at the end."""
        while True:
            self._at = _BLANKS.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def skip(self, mark: str) -> None:
        if self.next_character() != mark:
            raise NotJsonError
        self._at += 1

    def value(self) -> Any:
        self.next_character()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError:
                end = len(self._text)
            if end < len(self._text):  # else it is not whole, or a number that may go on
                self._at = end
                return value
            if end - self._at > _LARGEST_VALUE or not self._read_more():
                raise NotJsonError

    def _read_more(self) -> bool:
        piece = self._read()
        self._text, self._at = self._text[self._at :] + self._decode(piece), 0
        return bool(piece)
