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
    package = Path(__file__).parents[1]
    options = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    digest = hashlib.sha256(repr((str(package), sys.version, platform.machine(), version("numba"), options)).encode())
    for source in sorted(package.rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]
