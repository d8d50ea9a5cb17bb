"""The first run: the demo's story before its results, and what to try after them."""

from typing import Any

from lab.report.run import print_run
from lab.report.screen import Screen

STORY = "Four teams share 64 GPUs for a day. At night, speech borrows language's half; vision may not."
NEXT = {
    "lab run demo --set queues.vision.capability=null": "lift the cap: does anyone else suffer?",
    "lab run demo -p easy": "a scheduler that takes nothing back",
    "lab run TRACE --cluster FILE": "your own jobs; `lab --help` has more",
}


def print_demo(name: str, summary: dict[str, Any]) -> None:
    screen, width = Screen(), max(map(len, NEXT))
    screen.line(STORY)
    print_run(name, summary)
    screen.line()
    screen.line(("Try next", "bold"))
    for command, why in NEXT.items():
        screen.line((f"  {command:{width}}", "cyan"), (f"  # {why}", "dim"))
