"""The command line: parse, call `study`, hand to `report`. Only click is imported before a command runs."""

import os
import signal
import sys
from typing import NoReturn

import click

from lab.cli.commands import lab
from lab.model.errors import InputError
from lab.report.text import printable

BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


def main() -> NoReturn:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a cancelled CI job leaves no half output either
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    status = dispatch(sys.argv[1:])
    sys.stderr.flush()
    # A worker may be in the middle of a compile or a read, which nothing can stop, and Python would wait for it.
    os._exit(status)


def dispatch(arguments: list[str]) -> int:
    """Runs a command and returns its exit status."""
    try:
        status: int = lab.main(arguments, prog_name="lab", standalone_mode=False) or 0
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except InputError as error:
        click.echo(f"error: {printable(error)}", err=True)
        return BAD_INPUT
    except MemoryError:
        click.echo("error: this input needs more memory than the machine has; make it smaller", err=True)
        return BAD_INPUT
    except (click.Abort, KeyboardInterrupt):
        click.echo("Interrupted.", err=True)
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    return status
