"""Holds a scenario's expectations against its events."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from lab.model.scenario import Expectation
from lab.model.units import SECOND, format_amount, resource_name, short_name

_EVICTIONS = ("preempted", "reclaimed", "node-removed", "drained", "timed-out")
_SHARE_TOLERANCE = 0.001


@dataclass(frozen=True)
class History:
    """One trace's run."""

    jobs: pl.DataFrame  # `job` and `queue` by name, and `submit` in seconds
    events: pl.DataFrame
    parents: Sequence[tuple[int, str, str | None]]  # from a time on, a queue and its parent
    shares: pl.DataFrame  # empty if the policy computes none
    has_admissions: bool
    has_flavors: bool
    has_plans: bool

    def unmet(self, expectation: Expectation, policy: str) -> Iterator[str]:
        for key, expected in expectation.state.items():
            assert expectation.at is not None
            when = f"at {expectation.at / SECOND:.15g}"
            if key == "deserved" and self.shares.height:
                yield from (f"{when}: {each}" for each in self._wrong_shares(expectation.at, expected))
                continue
            if key == "flavor" and self.has_flavors:
                yield from (f"{when}: {each}" for each in self._wrong_flavors(expectation.at, expected))
                continue
            found = self.state(key, expectation.at, list(expected))
            if found is None:
                yield f"{when}: `{key}` is not applicable: {policy} has no such thing"
                continue
            for name, value in expected.items():
                actual = type(value)(found.get(name, 0))
                if actual != value:
                    yield f"{when}: {key} of {name} is {str(actual).lower()}, expected {str(value).lower()}"

    def _wrong_shares(self, at: int, expected: Mapping[str, Mapping[str, int]]) -> Iterator[str]:
        past = self.shares.filter(pl.col("at") <= at).select("queue", "resource", "amount")
        shares = {(queue, resource): amount for queue, resource, amount in past.iter_rows()}
        for queue, amounts in expected.items():
            for resource, amount in amounts.items():
                actual = shares.get((queue, resource))
                if actual is None or abs(actual - amount) > max(amount * _SHARE_TOLERANCE, 1):
                    found = "not set" if actual is None else format_amount(actual, resource)
                    wanted = format_amount(amount, resource)
                    yield f"deserved {short_name(resource)} of {queue} is {found}, expected {wanted}"

    def _wrong_flavors(self, at: int, expected: Mapping[str, Mapping[str, str]]) -> Iterator[str]:
        moves = self.events.filter(pl.col("time") <= at / SECOND, pl.col("kind").is_in(("admit", "release")))
        grants = dict(moves.select("job", "flavors").rows())
        for job, flavors in expected.items():
            for resource, flavor in flavors.items():
                found = {
                    each["flavor"] for each in grants.get(job) or () if each["resource"] == resource_name(resource)
                }
                if found != {flavor}:
                    yield f"{job} has {resource} of {' and '.join(sorted(found)) or 'no flavor'}, expected {flavor}"

    def state(self, key: str, at: int, names: list[str]) -> Mapping[str, Any] | None:
        past = self.events.filter(pl.col("time") <= at / SECOND)
        running = (
            pl.when(pl.col("kind") == "stop").then(-pl.col("pods")).when(pl.col("kind") == "start").then("pods").sum()
        )
        if key == "queue_running":
            return self._with_descendants(dict(past.join(self.jobs, "job").group_by("queue").agg(running).rows()), at)
        past = past.filter(pl.col("job").is_in(names))
        if key == "running":
            return dict(past.group_by("job").agg(running).rows())
        if key == "evictions":
            return dict(
                past.filter(pl.col("reason").is_in(_EVICTIONS), kind="stop")
                .group_by("job")
                .agg(pl.col("pods").sum())
                .rows()
            )
        if key == "planned" and self.has_plans:
            return dict(past.filter(kind="plan").select("job", "pods").rows())
        if key == "admitted" and self.has_admissions:
            moves = past.filter(pl.col("kind").is_in(("admit", "release")), pl.col("reason").ne_missing("finished"))
            return dict(moves.select("job", pl.col("kind") == "admit").rows())
        if key == "admitted":
            # The textbook policies admit whatever they do not reject, for as long as it is there.
            gone = set(past.filter(pl.col("kind").is_in(("reject", "cancel")))["job"])
            submitted = self.jobs.filter(pl.col("job").is_in(names), pl.col("submit") <= at / SECOND)["job"]
            return {job: job not in gone for job in submitted}
        return None

    def _with_descendants(self, own: Mapping[str, int], at: int) -> dict[str, int]:
        parents = {queue: parent for since, queue, parent in self.parents if since <= at}
        totals: dict[str, int] = {}
        for name, pods in own.items():
            queue: str | None = name
            while queue is not None:
                totals[queue], queue = totals.get(queue, 0) + pods, parents[queue]
        return totals
