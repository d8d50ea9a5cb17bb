"""The files of a capture: one list for a snapshot, and for a history a line for each state that an object had."""

import contextlib
import os
import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

from pydantic_core import to_json

from lab.formats.capture.kubectl import Object
from lab.formats.capture.pruning import manifest_of
from lab.formats.capture.resources import Resource
from lab.formats.documents import history_in
from lab.formats.kubernetes.captures import KIND, OF_HISTORY, OF_SNAPSHOT, record
from lab.formats.output import SNAPSHOT_FILE, Kind, check_folder, kind_of, output_folder
from lab.formats.staging import claimed
from lab.model.errors import InputError

_HISTORY_FILE = re.compile(r"history-([0-9]{4,9})\.jsonl")
_LARGEST_FILE = 2**28
_VOLATILE = re.compile(rb'"(?:resourceVersion|lastHeartbeatTime|lastProbeTime)":"[^"]*"')
"""A change in these alone is no new state."""


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def cluster_in(objects: Iterable[Object]) -> str | None:
    """A cluster has no name. The UID of its namespace kube-system serves as one."""
    named = (each["metadata"] for each in objects if each.get("kind") == "Namespace")
    return next((each.get("uid") for each in named if each.get("name") == "kube-system"), None)


class Snapshot:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def add(self, written: Object) -> None:
        self._file.write(b",\n" + to_json(written))


@contextlib.contextmanager
def snapshot_in(folder: Path, force: bool) -> Iterator[Snapshot]:
    if _history_files(folder):
        raise InputError(f"--out: {folder} holds a history; add --watch to go on with it, or name another folder")
    with output_folder(folder, force, kind=Kind.CAPTURE) as output:
        file = output.open(SNAPSHOT_FILE)
        file.write(b'{"apiVersion":"v1","kind":"List","items":[\n' + to_json(record(takes=OF_SNAPSHOT, time=now())))
        yield Snapshot(file)
        file.write(b"\n]}\n")


class History:
    """Any thread may add to it. Each run starts a file of its own, so that no line follows one that was cut off."""

    def __init__(self, folder: Path, staging: Path) -> None:
        self._folder, self._staging = folder, staging
        self._lock = threading.Lock()
        self._file: BinaryIO | None = None
        self._is_closed = False
        self._live: dict[Resource, dict[str, int]] = defaultdict(dict)
        """By UID, a hash of the last state of each object that still exists."""
        self.cluster: str | None = None
        self.changes = 0
        """The states and deletions that this run has written."""
        self.is_resumed = bool(paths := _history_files(folder))
        for path in paths:
            self._recall(path)

    def _recall(self, path: Path) -> None:
        for place in history_in(path):
            manifest = manifest_of(place.value)
            if manifest.kind == KIND:
                for live in self._live.values():
                    live.pop(place.at("spec", "deleted").value or place.at("spec", "missing").value, None)
            elif manifest.uid:
                self._live[Resource(manifest.group or "", manifest.kind)][manifest.uid] = _state(to_json(place.value))
                self.cluster = self.cluster or cluster_in([place.value])

    def live(self, resource: Resource) -> set[str]:
        with self._lock:
            return set(self._live[resource])

    def add(self, written: Object) -> None:
        """Writes a record, or an object unless it is as it was."""
        manifest, line = manifest_of(written), to_json(written)
        live, state = self._live[Resource(manifest.group or "", manifest.kind)], _state(line)
        with self._lock:
            if manifest.uid is None or live.get(manifest.uid) != state:
                self._write(line)
                self.changes += manifest.kind != KIND
            if manifest.uid:
                live[manifest.uid] = state

    def remove(self, resource: Resource, uid: str, is_seen: bool) -> None:
        """If the deletion is not seen, it has happened at some time since the object's last state."""
        with self._lock:
            if self._live[resource].pop(uid, None) is not None:
                self._write(to_json(record(**{"deleted" if is_seen else "missing": uid}, time=now())))
                self.changes += 1

    def note_gap(self) -> None:
        """Says that the watch goes on now, after a time in which it saw nothing."""
        self.add(record(gap=now()))

    def sync(self) -> None:
        """Each line is handed to the system at once. This makes it outlast a crash of the machine too."""
        with self._lock:
            if self._file and not self._is_closed:
                os.fsync(self._file.fileno())

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._file:
                self._file.close()

    def _write(self, line: bytes) -> None:
        if self._is_closed:
            return
        if self._file is None or self._file.tell() > _LARGEST_FILE:
            self._file = self._next_file()
        self._file.write(line + b"\n")
        self._file.flush()

    def _next_file(self) -> BinaryIO:
        """It appears with its first line, by which the lab knows it."""
        if self._file:
            self._file.close()
        taken = (_HISTORY_FILE.fullmatch(each.name) for each in self._folder.iterdir())
        path = self._folder / f"history-{max((int(each[1]) for each in taken if each), default=0) + 1:04}.jsonl"
        with (self._staging / path.name).open("wb") as first:
            first.write(to_json(record(takes=OF_HISTORY, time=now())) + b"\n")
            first.flush()
            os.fsync(first.fileno())
        return (self._staging / path.name).replace(path).open("ab")


def _state(line: bytes) -> int:
    return hash(_VOLATILE.sub(b"", line))


def _history_files(folder: Path) -> list[Path]:
    named = (each for each in folder.glob("history-*.jsonl") if _HISTORY_FILE.fullmatch(each.name))
    return sorted(each for each in named if kind_of(each) == Kind.CAPTURE)


@contextlib.contextmanager
def history_at(folder: Path, force: bool) -> Iterator[History]:
    """Goes on with the history in the folder, or starts one. It never replaces a file."""
    if kind_of(folder / SNAPSHOT_FILE) == Kind.CAPTURE:
        raise InputError(f"--out: {folder} holds a snapshot, which a history would spoil; name another folder")
    try:
        is_new = not folder.exists()
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with claimed(folder) as staging:
                check_folder(folder, Kind.CAPTURE, force or bool(_history_files(folder)))
                with contextlib.closing(History(folder, staging)) as history:
                    yield history
        finally:
            if is_new and not any(folder.iterdir()):
                folder.rmdir()
    except OSError as error:
        raise InputError(f"--out: {folder} cannot be written: {error.strerror or error}") from None
