"""What `lab import` prints."""

import shlex
from typing import Any

from lab.model.units import counted
from lab.report.contents import print_figures
from lab.report.screen import Screen

MOST_FILES = 3


def print_imported(summary: dict[str, Any]) -> None:
    screen, files = Screen(), summary["files"]
    names = ", ".join(files) if len(files) <= MOST_FILES else counted(len(files), "file")
    traces = f" in {counted(summary['traces'], 'trace')}" if summary["traces"] > 1 else ""
    screen.line(f"Read {counted(summary['rows'], 'row')}{traces} as ", (summary["format"], "bold"), f" from {names}")
    print_figures(screen, summary)
    screen.line()
    if summary["out"] is None:
        screen.line("Nothing was written; --out DIR writes the trace.")
        return
    out = shlex.quote(summary["out"])
    screen.line("Wrote ", (summary["out"], "bold"), ". Next: ", (f"lab run {_arguments(summary, out)}", "bold"))


def _arguments(summary: dict[str, Any], out: str) -> str:
    if not summary["jobs"]:
        return f"TRACE --cluster {out}"
    return out if summary["policy"] else f"{out} -p easy"
