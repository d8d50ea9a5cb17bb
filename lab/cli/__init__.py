"""The command line parses flags, calls `commands` and prints with `report`. It imports only click at first."""

import contextlib
import os
import sys
from pathlib import Path
from typing import NoReturn

import click

from lab.cli.commands import lab
from lab.cli.process import INTERRUPTED, Interrupts, StreamError, guard_streams, start_quickly
from lab.model.errors import InputError, is_utf8, quoted
from lab.report.text import printable

BAD_INPUT, PIPE_CLOSED = 2, 141


def main() -> NoReturn:
    start_quickly()
    interrupts = Interrupts()
    try:
        interrupts.listen()
        status = _with_streams_guarded(sys.argv[1:])
    except BaseException:
        if not interrupts.has_come:  # else it is Ctrl-C, which a library may have turned into any error
            raise
        status = INTERRUPTED
    if status == INTERRUPTED or (interrupts.has_come and status == BAD_INPUT):
        interrupts.leave()
    # A worker may be in the middle of a compile or a read, which nothing can stop, and Python would wait for it.
    os._exit(status)


def _with_streams_guarded(arguments: list[str]) -> int:
    guard_streams()
    try:
        status = dispatch(arguments)
        sys.stderr.flush()
    except StreamError as error:
        if error.is_closed_pipe:
            return PIPE_CLOSED
        with contextlib.suppress(StreamError):
            _refuse(error)
        return BAD_INPUT
    return status


def dispatch(arguments: list[str]) -> int:
    """Runs a command and returns its exit status."""
    try:
        _check_encoding(arguments)
        status: int = lab.main(arguments, prog_name="lab", standalone_mode=False) or 0
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except InputError as error:
        return _refuse(error)
    except MemoryError:
        return _refuse("this input needs more memory than the machine has; make it smaller")
    except OSError as error:  # such as a full folder for temporary files, or a working folder that is gone
        return _refuse(f"{error.filename or 'a file'} cannot be read or written: {error.strerror or error}")
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED
    return status


def _check_encoding(arguments: list[str]) -> None:
    """Only a file or folder that is there may be named in another encoding."""
    for argument in (each for each in arguments if not is_utf8(each)):
        paths = (Path(argument), *Path(argument).parents)
        if not is_utf8(str(Path(argument).relative_to(next(filter(os.path.lexists, paths), paths[-1])))):
            raise InputError(f"{quoted(argument)}: this argument is not UTF-8 text; type it in UTF-8")


def _refuse(problem: object) -> int:
    click.echo(f"error: {printable(problem)}", err=True)
    return BAD_INPUT
