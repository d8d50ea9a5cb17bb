"""Keeps the findings' scenarios in files that are named after their content, so that none replaces another."""

import contextlib
import hashlib
import itertools
import tempfile
from collections.abc import Sequence
from pathlib import Path

from lab.formats.staging import home_of, move_into_place, part_in
from lab.kernel.jit.cache import cache_root
from lab.model.errors import InputError


class Store:
    def __init__(self, out: Path | None, command: str) -> None:
        if out and out.is_file():
            raise InputError(f"--out: {out} is a file; name a folder")
        self._out, self._command = out, command

    def keep(self, scenarios: Sequence[tuple[str, str]]) -> list[Path]:
        """Writes scenarios, each given as a rule's name and a text, and returns their paths."""
        try:
            return _write(self._out or (cache_root() / self._command).absolute(), scenarios)
        except OSError as error:
            if self._out:
                raise InputError(f"--out: {self._out} cannot be written: {error.strerror or error}") from None
        return _write(Path(tempfile.mkdtemp(prefix=f"lab-{self._command}-")), scenarios)


def _write(folder: Path, scenarios: Sequence[tuple[str, str]]) -> list[Path]:
    paths, places = [], {}
    with contextlib.ExitStack() as stack:
        for rule, text in scenarios:
            content = text.encode(errors="replace")
            paths.append(_path_for(folder, rule, content))
            if not paths[-1].exists():
                part = stack.enter_context(part_in(home_of(folder)))
                part.write_bytes(content)
                places[part] = paths[-1]
        move_into_place(places)
    return paths


def _path_for(folder: Path, rule: str, content: bytes) -> Path:
    """Picks a path that is free or already has this content, so that a user's edits are never overwritten."""
    stem = f"{rule}-{hashlib.sha256(content).hexdigest()[:8]}"
    paths = (folder / (f"{stem}-{copy}.yaml" if copy > 1 else f"{stem}.yaml") for copy in itertools.count(1))
    return next(
        path
        for path in paths
        if (path.is_file() and path.read_bytes() == content) or not (path.exists() or path.is_symlink())
    )
