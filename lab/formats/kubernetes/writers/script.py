"""Writes the shell script that plays an export on a cluster, and checks the cluster against the lab."""

import math
import shlex
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lab.formats.kubernetes.writers import values
from lab.formats.kubernetes.writers.plan import Plan, name_of
from lab.formats.kubernetes.writers.values import one_line, seconds
from lab.model.units import SECOND

MANIFESTS, STEPS = "manifests.yaml", "steps.sh"
ANY = "any"

_WIDTH = 116
_USAGE = """\
Run `sh {steps} CONTEXT` beside {manifests}, with the kubectl context of a new cluster that you can throw away: this
replaces the scheduler's configuration and KWOK's stages, and refuses a cluster that is in use. {needs} After each
instant it compares the cluster's running pods, admissions and evictions with the lab's. It exits with 0 if all agree,
with 1 at the first instant that differs, and with 2 if it cannot go on."""


class Expected(NamedTuple):
    """What the script's `expect` takes. Each may be `ANY`."""

    running: str = "0"
    admitted: str = "no"
    evicted: str = "no"


@dataclass
class Instant:
    """A time at which the script acts, or looks at the cluster."""

    at: int
    wait: int = 0
    """How much time must really pass after the instant before, for a grace or a timer."""
    is_checked: bool = True
    expected: dict[str, Expected] = field(default_factory=dict)
    """For the jobs of which that has changed since the last check."""
    reasons: dict[str, str] = field(default_factory=dict)
    """Why jobs wait."""
    broken: list[str] = field(default_factory=list)
    livelock_round: int | None = None
    """In a livelock, how long the graces of one round take."""


@dataclass(frozen=True)
class Controls:
    """What the script has to know of one scheduler."""

    kinds: str
    """Its jobs and queues, as `kubectl get` takes them."""
    functions: str
    """Shell. It defines `observe`, and `hold` and `release` if the scheduler can be stopped."""
    needs: Sequence[str]
    """Sentences about what the cluster must have."""


def steps_text(plan: Plan, controls: Controls, about: Sequence[str], instants: Sequence[Instant]) -> str:
    usage = _USAGE.format(steps=STEPS, manifests=MANIFESTS, needs=" ".join(controls.needs))
    if wait := sum(each.wait for each in instants):
        usage += f" It has to wait {seconds(wait)} s for graces and timers."
    nodes = dict.fromkeys(name_of(each) for each in plan.objects if each["kind"] == "Node")
    lines = [
        *comments([*about, usage]),
        Path(__file__).with_name("functions.sh").read_text(encoding="utf-8"),
        controls.functions,
        "# The scenario.",
        f"nodes={shlex.quote(' '.join(nodes))}",
        f"refuse_if_used {controls.kinds}",
        *plan.commands[None],
        "look; count_evictions_from_here",
        *(line for each in instants for line in _played(each, plan.commands)),
        "",
        'echo "The cluster did what the lab expects. Checks passed: $checks."',
    ]
    return "\n".join(lines) + "\n"


def _played(instant: Instant, commands: Mapping[int | None, Sequence[str]]) -> Iterator[str]:
    yield f"\nat {seconds(instant.at)} {math.ceil(instant.wait / SECOND)}"
    yield from commands.get(instant.at, ())
    for job, expected in instant.expected.items():
        figures = " ".join(f"{name}={value}" for name, value in expected._asdict().items())
        reason = f"  # {instant.reasons[job]}" if job in instant.reasons else ""
        yield f"expect {values.real(values.job_name(job))} {figures}{reason}"
    if instant.livelock_round is not None:
        yield f"check_livelock {4 * math.ceil(instant.livelock_round / SECOND)}"
    else:
        yield "check" if instant.is_checked else "pause  # a grace or a timer is about to end"
    yield from (f"say {shlex.quote(one_line(f'By the lab, {each}'))}" for each in instant.broken)


def comments(paragraphs: Sequence[str]) -> Iterator[str]:
    for paragraph in paragraphs:
        yield from (f"# {line}" for line in textwrap.wrap(one_line(paragraph), _WIDTH, break_on_hyphens=False))
        yield "#"
