"""Where compiled kernels are kept.

Numba notices an edit only in the file of the entry point, so the folder is named after all kernel sources.
"""

import hashlib
import os
import platform
import sys
import tempfile
from functools import cache
from importlib.metadata import version
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# Read on import: a process that outlives an upgrade must not file its old kernels under the new sources' name.
_SOURCES = hashlib.sha256(b"".join(source.read_bytes() for source in sorted(_PACKAGE.rglob("*.py")))).hexdigest()


def cache_root() -> Path:
    if chosen := os.environ.get("LAB_CACHE_DIR"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lab"


def cache_folder() -> Path:
    return cache_root() / _digest()


def writable_cache_folder() -> Path | None:
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache_folder()).close()
    except OSError:
        return None
    return cache_folder()


def cached_files(entry: str) -> list[Path]:
    try:
        return list(cache_folder().glob(f"*/*.{entry}-*.nb[ic]"))
    except OSError:
        return []


@cache
def _digest() -> str:
    options = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    setting = (_SOURCES, str(_PACKAGE), sys.version, platform.machine(), version("numba"), options)
    return hashlib.sha256(repr(setting).encode()).hexdigest()[:16]
