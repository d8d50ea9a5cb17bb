"""How `lab show` prints queues as Kueue's objects, and those objects as plain queues."""

from collections.abc import Iterator, Sequence
from typing import Any

from lab.model.units import counted
from lab.report.screen import NOTHING, Screen

_MOST_ROWS = 60
_LIMITS = ("nominalQuota", "borrowingLimit", "lendingLimit")
_QUOTAS = ("deserved", "guarantee", "capability")


def print_mapping(screen: Screen, mapping: dict[str, Any], is_one_of_many: bool) -> None:
    which = f", in trace {mapping['trace']}" if is_one_of_many else ""
    objects, plain = mapping["objects"], mapping["plain_queues"]
    _title(screen, f"Under Kueue{which}")
    _table(screen, ("name", "kind", "cohort", "weight", "flavor", "resource", *_LIMITS), list(_quota_rows(objects)))
    rules = [(each["name"], *_rules(each)) for each in objects if "preemption" in each]
    header = ("queueingStrategy", "withinClusterQueue", "reclaimWithinCohort", "borrowWithinCohort", "stopPolicy")
    _table(screen, ("ClusterQueue", *header), rules)
    _table(screen, ("LocalQueue", "ClusterQueue"), list(mapping["local_queues"].items()))
    if plain:
        _title(screen, f"Under other schedulers{which}")
        _table(screen, ("queue", "parent", "weight", "state", *_QUOTAS), [_plain_row(each) for each in plain])
    if mapping["not_carried_over"]:
        _title(screen, "What does not carry over to them")
    for line in mapping["not_carried_over"]:
        screen.line(line)


def _title(screen: Screen, title: str) -> None:
    screen.line()
    screen.line((title, "bold underline"))


def _table(screen: Screen, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    if rows:
        screen.line()
        screen.table(header, rows[:_MOST_ROWS], numbers=False)
    if len(rows) > _MOST_ROWS:
        screen.line((f"and {counted(len(rows) - _MOST_ROWS, 'more row')}; --format json has them all", "dim"))


def _quota_rows(objects: Sequence[dict[str, Any]]) -> Iterator[list[str]]:
    for each in objects:
        head = [each["name"], each["kind"], each["cohort"] or NOTHING, f"{each['weight']:g}"]
        for quota in each["quotas"] or [{}]:
            yield head + [quota.get(key) or NOTHING for key in ("flavor", "resource", *_LIMITS)]
            head = [""] * len(head)


def _rules(queue: dict[str, Any]) -> list[str]:
    preemption = queue["preemption"]
    policies = (preemption[key] for key in ("withinClusterQueue", "reclaimWithinCohort"))
    return [queue["queueingStrategy"], *policies, preemption["borrowWithinCohort"]["policy"], queue["stopPolicy"]]


def _plain_row(queue: dict[str, Any]) -> list[str]:
    amounts = (", ".join(f"{amount} {name}" for name, amount in queue[quota].items()) or NOTHING for quota in _QUOTAS)
    return [queue["name"], queue["parent"] or NOTHING, str(queue["weight"]), queue["state"], *amounts]
