"""The schedulers that a policy can name. Each is imported on first use, so a run loads only its own kernel."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the command line reads the names, and must start without Polars
    from lab.model.policy import Policy
    from lab.replay.simulator import Simulator
    from lab.schedulers.interface import Scheduler
    from lab.schedulers.settings import Settings

NAMES = ("strict", "classic", "volcano", "kueue", "edl", "recorded")


def scheduler_named(name: str) -> "Scheduler":
    scheduler: Scheduler = import_module(f"{__package__}.{name}.scheduler").SCHEDULER
    return scheduler


def simulator_of(policy: "Policy") -> "Simulator":
    return scheduler_named(policy.scheduler).simulator


@cache
def all_settings() -> "dict[str, Settings]":
    return {name: import_module(f"{__package__}.{name}.settings").SETTINGS for name in NAMES}


def export_targets() -> list[str]:
    """The schedulers that have an exporter, found without importing any."""
    return [name for name in NAMES if find_spec(f"{__package__}.{name}.export")]
