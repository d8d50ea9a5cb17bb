"""What a sweep keeps on disk between runs: the journal of finished runs, and the files in `best/`.

The journal stores each run's figures under a digest of its inputs, in SQLite, so that it survives a kill.
Users edit the files in `best/`, and an edited file is never overwritten.
"""

import contextlib
import hashlib
import json
import os
import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lab.formats.output import JOURNAL, Kind, check_folder, is_empty
from lab.formats.staging import claimed, home_of
from lab.model.errors import InputError

BEST = "best"
CLUSTER, POLICY, MANIFESTS = FILES = ("cluster.yaml", "policy.yaml", "manifests.yaml")
_MOMENT = 0.005  # seconds


@dataclass(frozen=True)
class BestFolder:
    out: Path
    written: set[str]
    """The digests of what sweeps have written there, if the journal has them."""

    def refuse_edited(self, coming: Collection[str] = ()) -> None:
        """Refuses to replace an edited file, unless the same content is `coming`."""
        for path in self._files:
            if _digest(path.read_bytes()) not in {*self.written, *coming} and not self._looks_untouched(path):
                raise InputError(
                    f"--out: {path} has changed since a sweep wrote it, and even --force does not replace your edits; "
                    "move it away, or name another folder"
                )

    def make_way_for(self, texts: Mapping[str, str]) -> set[str]:
        """Returns the digests to record: of the new files and the old, since a killed sweep may leave either."""
        coming = {_digest(text.encode()) for text in texts.values()}
        self.refuse_edited(coming)
        return coming | {_digest(path.read_bytes()) for path in self._files}

    def remove_all_but(self, names: Collection[str]) -> None:
        """Removes an earlier sweep's files, which could be mistaken for this sweep's."""
        with contextlib.suppress(OSError):
            for path in self._files:
                if path.name not in names:
                    path.unlink()
            (self.out / BEST).rmdir()

    @property
    def _files(self) -> list[Path]:
        return [path for name in FILES if (path := self.out / BEST / name).is_file()]

    def _looks_untouched(self, path: Path) -> bool:
        """Without digests, the times tell: a sweep writes its summary, draws its reports, and then writes `best/`.

        In a copy or a checkout all times are alike, and so prove nothing.
        """
        with contextlib.suppress(OSError):
            summary, report = ((self.out / name).stat().st_mtime for name in ("summary.json", "report.md"))
            return not self.written and 0 <= path.stat().st_mtime - report < _MOMENT < report - summary
        return False


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


_TABLE = "CREATE TABLE IF NOT EXISTS runs (key TEXT PRIMARY KEY, name TEXT NOT NULL, figures TEXT NOT NULL)"
_INDEX = "CREATE INDEX IF NOT EXISTS names ON runs (name)"
_WRITTEN = "CREATE TABLE IF NOT EXISTS written (digest TEXT PRIMARY KEY)"


class Journal:
    """Stores finished runs. The file is created with the first run; without a folder, it is temporary."""

    def __init__(self, folder: Path | None, force: bool, inputs: Sequence[Path]) -> None:
        self._folder = folder
        self._base: sqlite3.Connection | None = None
        self._claim = contextlib.ExitStack()  # keeps other runs out until the journal's own lock does
        if folder is None:
            return
        with self._guarded(), contextlib.ExitStack() as undoing:
            undoing.callback(self.close)
            _check_place(folder, inputs)
            self._claim.enter_context(claimed(folder))
            _check_content(folder, force)
            if (folder / JOURNAL).exists():
                self._open()
            if self.written:
                BestFolder(folder, self.written).refuse_edited()
            undoing.pop_all()

    def get(self, key: str) -> dict[str, Any] | None:
        found = self._ask("SELECT figures FROM runs WHERE key = ?", key)
        return json.loads(found[0]) if found else None

    def has(self, key: str) -> bool:
        return bool(self._ask("SELECT 1 FROM runs WHERE key = ?", key))

    def has_named(self, name: str) -> bool:
        """Whether a run of this name is stored, even for other inputs."""
        return bool(self._ask("SELECT 1 FROM runs WHERE name = ?", name))

    def put(self, key: str, name: str, figures: dict[str, Any]) -> None:
        with self._guarded():
            base = self._base or self._open()
            base.execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?)", (key, name, json.dumps(figures)))

    def drop(self, key: str) -> None:
        self._ask("DELETE FROM runs WHERE key = ?", key)

    @property
    def written(self) -> set[str]:
        """The digests of all files that sweeps have put into `best/`."""
        with self._guarded():
            return {digest for (digest,) in self._base.execute("SELECT digest FROM written")} if self._base else set()

    def note_written(self, digest: str) -> None:
        self._ask("INSERT OR IGNORE INTO written VALUES (?)", digest)

    def close(self) -> None:
        self._claim.close()
        if self._base:
            self._base.close()

    def _ask(self, query: str, value: str) -> Any:
        with self._guarded():
            return self._base.execute(query, (value,)).fetchone() if self._base else None

    def _open(self) -> sqlite3.Connection:
        if self._folder:
            self._folder.mkdir(parents=True, exist_ok=True)
        path = (self._folder / JOURNAL).absolute() if self._folder else ""
        self._base = sqlite3.connect(path, timeout=1, isolation_level=None)
        try:
            # The lock lasts until the process ends, and lets the write-ahead log do without shared memory.
            for pragma in ("locking_mode = EXCLUSIVE", "journal_mode = WAL", "synchronous = NORMAL"):
                self._base.execute(f"PRAGMA {pragma}")
            self._base.executescript(f"BEGIN EXCLUSIVE; {_TABLE}; {_INDEX}; {_WRITTEN}; COMMIT")
        except sqlite3.Error:
            self._base.close()
            raise
        self._claim.close()
        return self._base

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"--out: {self._folder} cannot be written: {error.strerror or error}") from None
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise InputError(f"--out: another sweep is running in {self._folder}; wait, or name another") from None
            raise InputError(f"--out: {self._folder} cannot be written: {error}") from None
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"--out: {self._folder}/{JOURNAL} is damaged ({error}); remove it to start afresh"
            ) from None


def _check_place(folder: Path, inputs: Sequence[Path]) -> None:
    home = home_of(folder)
    if not home.is_dir():
        raise InputError(f"--out: {home} is a file; name a folder")
    if not os.access(home, os.W_OK):
        raise InputError(f"--out: {home} cannot be written; name another folder")
    for each in inputs:
        if each.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"--out: {folder} holds the input {each}; name another folder")


def _check_content(folder: Path, force: bool) -> None:
    if folder.exists() and not (force or (folder / JOURNAL).exists() or is_empty(folder)):
        raise InputError(
            f"--out: {folder} is not empty, and holds no sweep; name another folder, or add --force to write beside "
            "its files"
        )
    check_folder(folder, Kind.SWEEP, force=True)
