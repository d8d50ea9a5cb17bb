"""Where compiled kernels are kept.

The folder is named after the compiler and its settings. An entry point's file in it is named after the sources of the
shared kernels and of its own folder, and a single kernel's after its fingerprint.
"""

import contextlib
import hashlib
import os
import platform
import sys
import tempfile
import zlib
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

IS_PROFILING = bool(os.environ.get("LAB_PROFILE"))

_PACKAGE = Path(__file__).parents[1]
_WITH_ENTRY_POINTS = ("audit", "generator")


def digest_of(sources: Iterable[Path]) -> str:
    return digest(b"".join(source.read_bytes() for source in sorted(sources)))


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


# Read on import: a process that outlives an upgrade must not file its old kernels under the new sources' name.
SHARED = digest_of(
    each for each in _PACKAGE.rglob("*.py") if each.relative_to(_PACKAGE).parts[0] not in _WITH_ENTRY_POINTS
)
_COMPILER = digest_of(Path(__file__).parent.glob("*.py"))


def cache_root() -> Path:
    if chosen := os.environ.get("LAB_CACHE_DIR"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lab"


def cache_folder() -> Path:
    return cache_root() / _settings()


def is_writable() -> bool:
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache_folder()).close()
    except OSError:
        return False
    return True


def holds(name: str) -> bool:
    return os.access(cache_folder() / name, os.R_OK)


def read(name: str) -> bytes | None:
    """None if the file is missing or damaged."""
    try:
        return zlib.decompress((cache_folder() / name).read_bytes())
    except (OSError, zlib.error):
        return None


def write(name: str, content: bytes) -> None:
    """A disk that is full or can only be read costs nothing but the caching."""
    path = cache_folder() / name
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            (Path(folder) / path.name).write_bytes(zlib.compress(content, 1))
            (Path(folder) / path.name).replace(path)


@cache
def _settings() -> str:
    # A package's `_version.py` is read much sooner than its metadata.
    versions = digest_of(Path(str(find_spec(name).origin)).with_name("_version.py") for name in ("numba", "llvmlite"))  # type: ignore[union-attr]
    options = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    return digest(repr((_COMPILER, sys.version, platform.machine(), versions, options, IS_PROFILING)).encode())
