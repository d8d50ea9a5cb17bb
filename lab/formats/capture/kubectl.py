"""The user's own kubectl, which is asked only `version`, `api-resources` and `get`."""

import contextlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Generator, Iterator
from functools import partial
from typing import Any

from lab.formats.capture.json_stream import NotJsonError, objects_in
from lab.formats.capture.resources import LISTED, Resource
from lab.model.errors import InputError

Object = dict[str, Any]

_PIECE = 2**20
_LONGEST_MESSAGE = 400


class KubectlError(InputError):
    """kubectl failed, or printed something else than was asked for."""


class ForbiddenError(KubectlError):
    pass


class NotFoundError(KubectlError):
    pass


class Kubectl:
    """Any thread may call it. Closing it ends the processes that still run."""

    def __init__(self, context: str | None) -> None:
        if not (program := shutil.which("kubectl")):
            raise InputError("`lab capture` reads the cluster through kubectl, which is not on the PATH; install it")
        if context == "":
            raise InputError("--context: this is empty; name a context, or leave the flag out for the current one")
        self._program, self._context = program, ["--context", context] if context else []
        self._running: set[subprocess.Popen[bytes]] = set()
        self._lock, self._is_closed = threading.Lock(), False

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for process in self._running:
                process.kill()

    def log_in(self) -> str | None:
        """Returns the server's version. This call has the terminal, on which a credential plugin may ask things."""
        has_terminal = os.isatty(0) and os.isatty(2)
        with contextlib.suppress(KubectlError):  # the next call says why
            for answer in list(self._objects("version", has_terminal=has_terminal)):
                return (answer.get("serverVersion") or {}).get("gitVersion")
        return None

    def installed(self) -> list[Resource]:
        """Those of `LISTED` that the cluster serves."""
        names: list[str] = []
        try:
            with self._started(["api-resources", "-o", "name"]) as output:
                names = b"".join(iter(partial(os.read, output, _PIECE), b"")).decode(errors="replace").split()
        except KubectlError as error:
            # It also fails if just one group is down, as that of the metrics often is.
            down = set(re.findall(r"([\w.-]+)/v\w+: ", "".join(getattr(error, "__notes__", ()))))
            if not names or not down or down & {each.group for each in LISTED}:
                raise
        if not (found := [each for each in LISTED if each.name in names]):
            raise KubectlError("`kubectl api-resources -o name` names no kind that the lab reads; is this kubectl?")
        return found

    def listing(self, resource: Resource) -> Generator[Object]:
        return self._objects("get", resource.name, "-A")

    def named(self, resource: Resource, namespace: str, name: str) -> Object | None:
        with contextlib.suppress(NotFoundError):
            for found in list(self._objects("get", resource.name, name, "-n", namespace)):
                if found.get("metadata", {}).get("name") == name:
                    return found
        return None

    def events(self, resource: Resource) -> Generator[Object]:
        """First an `ADDED` for each object that is there, and then the changes, until the server ends the watch."""
        return self._objects("get", resource.name, "-A", "--watch", "--output-watch-events")

    def _objects(self, *words: str, has_terminal: bool = False) -> Generator[Object]:
        arguments, is_json = [*words, "-o", "json"], True
        with self._started(arguments, has_terminal) as output:
            try:
                yield from objects_in(partial(os.read, output, _PIECE), may_be_empty="--watch" in words)
            except NotJsonError:
                is_json = False
        if not is_json:
            raise KubectlError(f"`{self._shown(arguments)}` printed no whole JSON; run it to see why")

    @contextlib.contextmanager
    def _started(self, arguments: list[str], has_terminal: bool = False) -> Iterator[int]:
        """Gives the descriptor of its output."""
        with tempfile.TemporaryFile() as errors:
            with self._lock:
                if self._is_closed:
                    raise KubectlError("the capture has ended")
                process = subprocess.Popen(
                    [self._program, *arguments, *self._context],
                    stdin=None if has_terminal else subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=None if has_terminal else errors,
                )
                self._running.add(process)
            assert process.stdout
            status = 0
            try:
                _widen(process.stdout.fileno())
                yield process.stdout.fileno()
                with contextlib.suppress(subprocess.TimeoutExpired):  # if its output was not read to the end
                    status = process.wait(10)
            finally:
                process.kill()
                process.stdout.close()
                process.wait()
                with self._lock:
                    self._running.discard(process)
            if status:
                errors.seek(0)
                raise self._failure(arguments, errors.read(_PIECE).decode(errors="replace"), status)

    def _failure(self, arguments: list[str], said: str, status: int) -> KubectlError:
        lines = [line.strip() for line in said.splitlines() if line.strip()] or [f"it exits {status}"]
        kind = KubectlError
        if re.search(r"\(Forbidden\)|is forbidden", lines[-1]):
            kind = ForbiddenError
        elif re.search(r"\(NotFound\)|doesn't have a resource type", lines[-1]):
            kind = NotFoundError
        error = kind(f"`{self._shown(arguments)}` fails: {lines[-1][:_LONGEST_MESSAGE]}")
        error.add_note(said)
        return error

    def _shown(self, arguments: list[str]) -> str:
        return shlex.join(["kubectl", *arguments, *self._context])


def _widen(pipe: int) -> None:
    """An object that a read cuts in two is parsed twice, so large reads are quicker."""
    if sys.platform == "linux":
        import fcntl

        with contextlib.suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIECE)
