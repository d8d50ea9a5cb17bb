"""Tells one build of the lab from another, even where their version numbers agree."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

from lab.formats.files import bundled
from lab.kernel.jit.cache import cache_folder


@cache
def build() -> str:
    package = Path(__file__).parents[1]
    sources = [each for each in sorted(package.rglob("*.py")) if each.relative_to(package).parts[0] != "bundled"]
    text = b"".join(each.read_bytes() for each in (*sources, *bundled("policies").values()))
    digest = hashlib.sha256(text.replace(b"\r\n", b"\n")).hexdigest()
    return f"{version('gpu-policy-lab')}+{digest[:12]}"


def cache_key() -> str:
    """For a CI system's cache: it changes whenever some kernel must be compiled again."""
    return f"{cache_folder().name}-{build()}"
