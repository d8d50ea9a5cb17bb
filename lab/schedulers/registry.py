"""The schedulers that a policy can name. Each is imported on first use, so a run pays for its own alone."""

import importlib

from lab.model.policy import SCHEDULERS as NAMES
from lab.schedulers.interface import Scheduler


def scheduler_named(name: str) -> Scheduler:
    scheduler: Scheduler = importlib.import_module(f"{__package__}.{name}.scheduler").SCHEDULER
    return scheduler


def all_schedulers() -> dict[str, Scheduler]:
    return {name: scheduler_named(name) for name in NAMES}
