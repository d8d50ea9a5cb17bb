"""What a run has not evaluated. `lab check` passes nothing that has a caveat, unless `--accept` names it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import polars as pl

_MOST_NAMED = 6
_FILLERS = ("a", "an", "the", "s", "field", "manifest")


@dataclass(frozen=True)
class Caveat:
    name: str
    """As `--accept` takes it. A shell needs no quotes for it."""
    subject: str
    """A few words, for a list in a conclusion."""
    message: str
    looks_meant: bool = False
    """It is a quota, a request or a file that was not read, so that no command may go on without it."""
    traces: pl.Series | None = field(default=None, compare=False)
    """Those of a batch that it is about. None is all."""

    def is_about(self, trace: int | None) -> bool:
        return trace is None or self.traces is None or trace in self.traces

    def as_json(self) -> dict[str, str]:
        return {"name": self.name, "subject": self.subject, "message": self.message}

    def offer(self, verb: str) -> str:
        """The message, with the flag to paste. Nothing follows the name, so that it can be copied."""
        return (
            f"{self.message.rstrip('.')}{'' if self.message.endswith('?') else '.'} To {verb}, add --accept {self.name}"
        )


def left_out(caveats: Iterable[Mapping[str, str]]) -> list[str]:
    """A sentence for a conclusion that lists the caveats, if there are any."""
    subjects = list(dict.fromkeys(each["subject"] for each in caveats))
    more = f"; and {len(subjects) - _MOST_NAMED:,} more" if len(subjects) > _MOST_NAMED else ""
    listed = "; ".join(subjects[:_MOST_NAMED]) + more
    return [f"The real cluster may differ, since these were not modelled: {listed}."] if subjects else []


def caveat_name(subject: str) -> str:
    """`Node field 'taints'` is `node-taints`."""
    words = (word.strip("./") for word in re.split(r"[^\w./]+", subject.lower()))
    return "-".join(word for word in words if word and word not in _FILLERS)


def unmodelled(subject: str, hint: str, traces: pl.Series | None) -> Caveat:
    return Caveat(caveat_name(subject), subject, f"the lab does not model {subject}{hint}", traces=traces)


def unread(subject: str, hint: str = "", where: str | None = None, looks_meant: bool = True) -> Caveat:
    message = f"{where}: {subject}" if where else subject
    return Caveat(caveat_name(subject), subject, f"{message} is not read{hint}", looks_meant)
