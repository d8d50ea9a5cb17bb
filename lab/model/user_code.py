"""Runs a user's Python, and turns what goes wrong into a message about the user's line."""

import traceback
from typing import Any

from lab.model.errors import InputError


def run_source(file: str, source: str) -> dict[str, Any]:
    """Returns the names that it defines."""
    names: dict[str, Any] = {"__name__": "policy", "__file__": file}
    try:
        exec(compile(source, file, "exec"), names)
    except SyntaxError as error:
        if error.filename != file:
            raise mistake(file, error) from None
        raise InputError(f"{file}:{error.lineno or 1}: this is not valid Python: {error.msg}") from None
    except (Exception, SystemExit) as error:
        raise mistake(file, error) from None
    return names


def mistake(file: str, error: BaseException, context: str = "", line: int = 1) -> InputError:
    """Turns an exception into bad input, located at the last line of the user's file in its traceback."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    words = str(error).partition("\n")[0][:200]
    problem = f"{type(error).__name__}: {words}" if words else type(error).__name__
    return InputError(f"{file}:{lines[-1] if lines else line}: {problem}{context}")
