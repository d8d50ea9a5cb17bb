"""Output waits in a hidden folder until it is whole. A lock beside that keeps other runs from the same place."""

import contextlib
import hashlib
import os
import re
import secrets
import shutil
import sys
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path

from lab.model.errors import InputError

_PART = re.compile(r"(\.lab-\w{8})(-\w{8})?\.(part|lock)")

_unfinished: set[Path] = set()
_moving = threading.Lock()


def is_part(path: Path) -> bool:
    return _PART.fullmatch(path.name) is not None


@contextlib.contextmanager
def part_in(folder: Path, prefix: str = ".lab") -> Iterator[Path]:
    """A name for a file or a folder, which is removed unless it has been moved into place."""
    part = folder / f"{prefix}-{secrets.token_hex(4)}.part"
    _unfinished.add(part)
    try:
        yield part
    finally:
        _remove(part)
        _unfinished.discard(part)


def home_of(folder: Path) -> Path:
    """The folder or its nearest existing ancestor. Output is staged there, so that a rename can finish it."""
    return next(each for each in (folder, *folder.absolute().parents) if each.exists())


@contextlib.contextmanager
def claimed(folder: Path) -> Iterator[Path]:
    """An empty folder in which to prepare `folder`. The claim ends with the process, however that ends."""
    home = home_of(folder)
    digest = hashlib.sha256(os.fsencode(os.path.relpath(folder.resolve(), home.resolve()))).hexdigest()
    name = f".lab-{digest[:8]}"
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(_held(home, name))
        except BlockingIOError:
            raise taken(folder) from None
        for other in {found[1] for each in folder.glob(".lab-*") if (found := _PART.fullmatch(each.name))} - {name}:
            with contextlib.suppress(OSError), _held(folder, other):
                pass  # to get the lock is to tidy up
        staging = stack.enter_context(part_in(home, name))
        staging.mkdir()
        yield staging


def taken(folder: Path) -> InputError:
    return InputError(f"--out: another run is writing {folder}; wait for it, or name another folder")


@contextlib.contextmanager
def _held(home: Path, name: str) -> Iterator[None]:
    """Holds the lock of that name, and removes the folders that a killed run left under it."""
    path, lock = home / f"{name}.lock", None
    while lock is None:
        lock = _locked(path)
    _unfinished.add(path)
    try:
        for leftover in home.glob(f"{name}*.part"):
            shutil.rmtree(leftover, ignore_errors=True)
        yield
    finally:
        _unfinished.discard(path)
        _remove(path)
        os.close(lock)


def _locked(path: Path) -> int | None:
    """Locks the file. Returns None if the previous holder has just removed it."""
    lock = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    with contextlib.ExitStack() as stack, contextlib.suppress(FileNotFoundError):
        stack.callback(os.close, lock)
        _lock(lock)
        if os.path.samestat(os.fstat(lock), path.stat()):
            stack.pop_all()
            return lock
    return None


def _lock(file: int) -> None:
    if sys.platform == "win32":
        return
    import fcntl

    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise
    except OSError:  # some network file systems have no locks, and have to do without
        return


def move_into_place(places: Mapping[Path, Path]) -> None:
    """Moves all the files into place. Ctrl-C takes effect only after the last."""
    with _moving:
        try:
            _move(places)
        except KeyboardInterrupt:
            _move(places)
            raise


def _move(places: Mapping[Path, Path]) -> None:
    for part, place in places.items():
        if part.exists():
            place.parent.mkdir(parents=True, exist_ok=True)
            part.replace(place)


def abandon() -> None:
    """Removes unfinished output, for a process that exits without unwinding. Nothing is moved after this."""
    _moving.acquire()
    for path in list(_unfinished):
        _remove(path)


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with contextlib.suppress(OSError):
        path.unlink()
