"""Opens the user's files."""

import codecs
import functools
import gzip
import hashlib
import io
import re
import sys
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TextIO

import polars as pl

from lab.formats.bundled import bundled as bundled
from lab.formats.bundled import bundled_folder as bundled_folder
from lab.formats.rendering import KUSTOMIZATIONS, kustomized
from lab.model import limits
from lab.model.errors import InputError, is_utf8

STANDARD_INPUT = Path("<stdin>")
_GZIP = b"\x1f\x8b"
_ARCHIVES = (_GZIP, b"PK\x03\x04", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ", b"BZh91AY")  # gzip, zip, zstd, xz, bzip2
_CHARACTERS_A_PIECE = 2**24


def exists(path: Path) -> bool:
    try:
        return path == STANDARD_INPUT or path.exists()
    except (OSError, ValueError):
        return False


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}") from None
    except (EOFError, zlib.error, tarfile.TarError):
        raise InputError(f"{path}: the archive is damaged or cut off; copy it again") from None


@functools.lru_cache(1)
def _all_of(stream: TextIO) -> bytes:
    """Caches standard input, which can be read only once and is needed several times."""
    if stream is None or stream.isatty():
        raise InputError("-: nothing is piped to standard input; pipe a file in, or name one")
    return stream.buffer.read()


def _as_stored(path: Path) -> IO[bytes]:
    if path == STANDARD_INPUT:
        return io.BytesIO(_all_of(sys.stdin))
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: this is not a regular file; name a file, or - for standard input")
    return path.open("rb")


def is_plain(path: Path) -> bool:
    """Whether a library can open it by its name."""
    with reading(path), _as_stored(path) as file:
        return path != STANDARD_INPUT and is_utf8(str(path.absolute())) and file.read(2) != _GZIP


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """The bytes of a file, unpacked if it is gzip, or a .tar.gz of one file."""
    with reading(path), _as_stored(path) as stored:
        is_packed = stored.read(2) == _GZIP
        stored.seek(0)
        if not is_packed:
            yield stored
            return
        with gzip.GzipFile(fileobj=stored) as file:
            is_tar = file.read(262)[257:] == b"ustar"
            file.seek(0)
            yield _only_member(path, tarfile.TarFile(fileobj=file)) if is_tar else file


def _only_member(path: Path, archive: tarfile.TarFile) -> IO[bytes] | None:
    members = [each for each in archive if each.isfile() and not re.search(r"(^|/)\.[^/]*$|\.header$", each.name)]
    if len(members) != 1:
        raise InputError(f"{path}: this archive holds {len(members)} files; unpack it, and name those that you mean")
    return archive.extractfile(members[0])


def first_bytes(path: Path, count: int) -> bytes:
    with opened(path) as file:
        start: bytes = file.read(count)
    return start


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def encoding_of(start: bytes) -> str:
    return "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def refuse_archive(path: Path, start: bytes) -> None:
    if start.startswith(_ARCHIVES):
        raise InputError(f"{path}: this file is compressed; unpack it first")


def refuse_python(path: Path) -> None:
    if path.suffix.lower() == ".py":
        raise InputError(f"{path}: this is Python; if it is a policy, give it with -p")


def read_bytes(path: Path, most: int) -> bytes:
    with reading(path):
        is_large = path.is_file() and path.stat().st_size > most
    content = b"" if is_large else first_bytes(path, most + 1)
    if is_large or len(content) > most:
        raise InputError(f"{path}: larger than the limit of {most >> 20:,} MiB; split it, or use Parquet or CSV")
    refuse_archive(path, content)
    return content


def read_text(path: Path, most: int = limits.DOCUMENT_BYTES) -> str:
    content = read_bytes(path, most)
    try:
        return content.decode(encoding_of(content))
    except UnicodeDecodeError as error:
        raise not_text(path, content.count(b"\n", 0, error.start) + 1) from None


@contextmanager
def text_of(path: Path, newline: str | None = None) -> Iterator[TextIO]:
    encoding = encoding_of(first_bytes(path, 2))
    with opened(path) as file:
        yield io.TextIOWrapper(file, encoding, "replace", newline)


def read_lines(path: Path) -> pl.DataFrame:
    """The `text` of each line that is not blank, with its number as `origin`."""
    pieces = [pl.Series("text", [], pl.String)]
    with text_of(path) as file:
        while piece := file.read(_CHARACTERS_A_PIECE) + file.readline():
            pieces.append(pl.Series("text", [piece.removesuffix("\n")]).str.split("\n").explode())
    lines = pl.concat(pieces).to_frame().with_row_index("origin", 1)
    return lines.filter(pl.col("text").str.contains(r"\S"))


def not_text(path: Path, line: int) -> InputError:
    return InputError(f"{path}:{line}: this is not UTF-8 text; save the file as UTF-8")


def digest(paths: Iterable[Path]) -> bytes:
    """Hashes the files' contents and not their names, so that a moved file keeps its digest."""
    whole = hashlib.sha256()
    for path in paths:
        with reading(path), io.BytesIO(kustomized(path)) if path.name in KUSTOMIZATIONS else _as_stored(path) as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())  # type: ignore[call-overload]
    return whole.digest()
