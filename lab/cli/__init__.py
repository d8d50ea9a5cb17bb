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
    try:
        status = lab.main(prog_name="lab", standalone_mode=False) or 0
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        status = error.exit_code
    except InputError as error:
        click.echo(f"error: {printable(error)}", err=True)
        status = BAD_INPUT
    except MemoryError:
        click.echo("error: this input needs more memory than the machine has; make it smaller", err=True)
        status = BAD_INPUT
    except (click.Abort, KeyboardInterrupt):
        click.echo("Interrupted.", err=True)
        status = INTERRUPTED
    except BrokenPipeError:
        status = PIPE_CLOSED
    # A worker may be in the middle of a compile or a read, which nothing can stop, and Python would wait for it.
    sys.stderr.flush()
    os._exit(status)
