"""Opens the user's files and the bundled ones."""

import codecs
import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from lab.model import limits
from lab.model.errors import InputError

_ARCHIVES = (b"\x1f\x8b", b"PK\x03\x04", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ")  # gzip, zip, zstd, xz


def bundled_folder(kind: str) -> Path:
    """`policies` or `traces`: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "bundled" / kind
    return installed if installed.is_dir() else package.parent / kind


def bundled(kind: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled_folder(kind).glob("*.yaml"), key=_naturally)}


def _naturally(path: Path) -> list[str]:
    return [part.zfill(9) if part.isdigit() else part for part in re.split(r"([0-9]+)", path.stem)]


def exists(path: Path) -> bool:
    try:
        return path.exists()
    except (OSError, ValueError):
        return False


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}") from None


def first_bytes(path: Path, count: int) -> bytes:
    with reading(path):
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: this is not a regular file; name a file")
        with path.open("rb") as file:
            return file.read(count)


def encoding_of(start: bytes) -> str:
    return "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def refuse_archive(path: Path, start: bytes) -> None:
    if start.startswith(_ARCHIVES):
        raise InputError(f"{path}: this file is compressed; unpack it first")


def read_text(path: Path) -> str:
    encoding = encoding_of(first_bytes(path, 2))
    with reading(path):
        if path.stat().st_size > limits.DOCUMENT_BYTES:
            raise InputError(f"{path}: larger than the limit of {limits.DOCUMENT_BYTES >> 20} MiB; use Parquet or CSV")
        content = path.read_bytes()
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        raise not_text(path, content.count(b"\n", 0, error.start) + 1) from None


def not_text(path: Path, line: int) -> InputError:
    return InputError(f"{path}:{line}: this is not UTF-8 text; save the file as UTF-8")


def digest(paths: Iterable[Path]) -> bytes:
    """Of the contents alone, so that a moved file keeps it."""
    whole = hashlib.sha256()
    for path in paths:
        with reading(path), path.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.digest()
