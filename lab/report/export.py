"""What `lab export` prints."""

import shlex
import sys
from typing import Any

from lab.model.units import counted
from lab.report.screen import Screen


def print_exported(made: dict[str, Any]) -> None:
    if "manifests" in made:
        sys.stdout.write(made["manifests"])
        return
    screen, scenarios = Screen(), made["scenarios"]
    objects = counted(sum(each["objects"] for each in scenarios), "object")
    screen.line(f"Wrote {counted(len(scenarios), 'scenario')} as {objects} to ", (made["out"], "bold"), ".")
    folder = shlex.quote(scenarios[0]["folder"])
    screen.line("In the lab:   ", (f"lab run {folder}", "bold"))
    screen.line("On a cluster: ", (f"sh {folder}/steps.sh CONTEXT", "bold"), "; read its head first")
