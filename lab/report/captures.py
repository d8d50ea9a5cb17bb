"""What `lab capture` prints in the terminal."""

import shlex
from typing import Any

from lab.model.units import counted
from lab.report.screen import Screen


def print_captured(taken: dict[str, Any]) -> None:
    screen, folder, objects = Screen(), shlex.quote(taken["out"]), taken["objects"]
    if "changes" in taken:
        done = f"Added {counted(taken['changes'], 'change')} to the history in "
    else:
        done = f"Wrote a snapshot of {counted(sum(objects.values()), 'object')} to "
    screen.line(done, (taken["out"], "bold"), ".")
    if found := [f"{name.partition('.')[0]} {count:,}" for name, count in objects.items() if count]:
        screen.line(f"Listed: {', '.join(found)}")
    for each in taken["schedulers"]:
        configured = f"configured by {each['configuration']}" if each["configuration"] else "without its configuration"
        screen.line(f"Scheduler: {each['name']} {each['version'] or 'of an unknown version'}, {configured}")
    if "changes" in taken:
        screen.line("To audit what happened: ", (f"lab run {folder} -p recorded", "bold"))
    else:
        screen.line("To see why jobs wait: ", (f"lab explain {folder}", "bold"))
