"""Where compiled kernels are kept.

Numba notices an edit only in the file of the entry point. So the cache's folder is named after the sources that all
kernels share, and each file in it after the sources of its entry point's own folder.
"""

import hashlib
import os
import platform
import sys
import tempfile
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Self

_KERNELS = "kernels"
_PACKAGE = Path(__file__).parents[1]
_WITH_ENTRY_POINTS = ("audit", "generator")


def digest_of(sources: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(source.read_bytes() for source in sorted(sources))).hexdigest()[:16]


# Read on import: a process that outlives an upgrade must not file its old kernels under the new sources' name.
_SHARED = digest_of(
    each for each in _PACKAGE.rglob("*.py") if each.relative_to(_PACKAGE).parts[0] not in _WITH_ENTRY_POINTS
)


def cache_root() -> Path:
    if chosen := os.environ.get("LAB_CACHE_DIR"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lab"


def cache_folder() -> Path:
    return cache_root() / _digest()


class Locator:
    """Tells Numba where the cache is. Its own locators pass over a folder that can only be read."""

    @classmethod
    def from_function(cls, function: object, file: str) -> Self:
        return cls()

    def get_cache_path(self) -> str:
        return str(cache_folder() / _KERNELS)

    def ensure_cache_path(self) -> None:
        Path(self.get_cache_path()).mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=self.get_cache_path()).close()

    def get_source_stamp(self) -> str:
        return _SHARED

    def get_disambiguator(self) -> str:
        return "entry"


def is_writable() -> bool:
    try:
        Locator().ensure_cache_path()
    except OSError:
        return False
    return True


def cached_files(key: str) -> list[Path]:
    try:
        return list((cache_folder() / _KERNELS).glob(f"*.{key}-*.nb[ic]"))
    except OSError:
        return []


def holds(key: str) -> bool:
    """A full disk may have had room for the index, and not for the code."""
    return {file.suffix for file in cached_files(key)} == {".nbi", ".nbc"}


@cache
def _digest() -> str:
    options = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    setting = (_SHARED, str(_PACKAGE), sys.version, platform.machine(), version("numba"), options)
    return hashlib.sha256(repr(setting).encode()).hexdigest()[:16]
