"""The policies, traces and recipes that come with the lab. Shell completion lists them, so this imports no Polars."""

import re
from pathlib import Path


def bundled_folder(kind: str) -> Path:
    """`policies` or `traces`: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "bundled" / kind
    return installed if installed.is_dir() else package.parent / kind


def bundled(kind: str) -> dict[str, Path]:
    paths = (path for pattern in ("*.yaml", "*.py") for path in bundled_folder(kind).glob(pattern))
    return {path.stem: path for path in sorted(paths, key=_naturally)}


def _naturally(path: Path) -> list[str]:
    return [part.zfill(9) if part.isdigit() else part for part in re.split(r"([0-9]+)", path.stem)]
