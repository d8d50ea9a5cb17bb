"""The lint rules for what Volcano itself refuses: Queues that its webhook or their CRD rejects, and faulty confs."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

import polars as pl

from lab.diagnosis.candidates import Candidate, Refused, amount_text
from lab.diagnosis.lint_context import LintContext
from lab.formats.raw_trace import FROM_MANIFEST, ROOT_QUEUE
from lab.model.errors import quoted
from lab.model.kueue.plain import amounts_in
from lab.model.trace import QUOTAS, Row
from lab.model.units import CPU, MILLI, scale_of
from lab.schedulers.volcano.conf import Conf
from lab.schedulers.volcano.lint.conf_edits import location_of
from lab.schedulers.volcano.versions import SWITCHES, policy_name

MOST_WEIGHT, MOST_DEPTH = 65_535, 5
RULE = "refused-upstream"

_NAME = re.compile(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*")

Fault = tuple[str, str, str]
"""The column, the problem and the fix."""


def refused_queues(context: LintContext) -> Iterator[Candidate]:
    conf = Conf.of(context.policy)
    written = context.written.queues.completed(FROM_MANIFEST).frame.filter(pl.col("is_manifest"))
    queues = {row["name"]: row for row in written.to_dicts()}
    for name in queues:
        for column, problem, fix in _faults(queues, name, conf.switches["queue_webhook"]):
            cause = f"{policy_name(conf.version)} refuses the Queue {quoted(name)}: {problem}"
            yield Candidate(RULE, context.queue_location(name, column), cause, Refused(fix), topic=f"{name} {column}")


def _faults(queues: Mapping[str, Row], name: str, webhook: str) -> Iterator[Fault]:
    queue, order = queues[name], list(SWITCHES["queue_webhook"].words)
    if len(name) > 253 or not _NAME.fullmatch(name):
        yield "name", "its name is not valid in Kubernetes", "use lower-case letters, digits, `-` and `.`"
    if order.index(webhook) >= order.index("weight") and (queue["weight"] or 0) > MOST_WEIGHT:
        yield "weight", f"its weight is above {MOST_WEIGHT:,}", "scale all the weights down"
    if webhook == "stated":
        for lower, upper in (("deserved", "capability"), ("guarantee", "capability"), ("guarantee", "deserved")):
            yield from _above(queue, lower, upper, 0) if _quota(queue, upper) else ()
    if webhook == "tree":
        if (queue["priority"] or 0) < 0:
            yield "priority", "its priority is below 0", "raise all the priorities by the same amount"
        yield from _fractions(queue)
        yield from _above(queue, "guarantee", "deserved", 0)
        yield from _above(queue, "deserved", "capability", None)
        yield from _in_the_tree(queues, name) if name != ROOT_QUEUE else ()


def _quota(queue: Row, quota: str) -> dict[str, int]:
    return {resource: amount for resource, amount in amounts_in(queue, quota).items() if amount is not None}


def _above(queue: Row, lower: str, upper: str, if_unlisted: int | None) -> Iterator[Fault]:
    limits = _quota(queue, upper)
    for resource, amount in _quota(queue, lower).items():
        if (limit := limits.get(resource, if_unlisted)) is not None and amount > limit:
            has = f"is {amount_text(limit, resource)}" if resource in limits else "does not list that resource"
            problem = f"its `{lower}` is {amount_text(amount, resource)}, and its `{upper}` {has}"
            yield f"{lower}:{resource}", problem, f"give it a `{upper}` of at least as much"


def _fractions(queue: Row) -> Iterator[Fault]:
    for quota in QUOTAS:
        for resource, amount in _quota(queue, quota).items():
            if resource != CPU and scale_of(resource) == MILLI and amount % MILLI:
                yield f"{quota}:{resource}", f"its `{quota}` is {amount_text(amount, resource)}", "write a whole number"


def _in_the_tree(queues: Mapping[str, Row], name: str) -> Iterator[Fault]:
    queue, above = queues[name], _ancestors(queues, name)
    if len(above) >= MOST_DEPTH:
        yield "parent", f"it is more than {MOST_DEPTH} levels below the root", "move it up, or raise --max-queue-depth"
    for resource, amount in _quota(queue, "capability").items():
        limit = next(filter(None, (_quota(each, "capability").get(resource) for each in above)), amount)
        if amount > limit:
            problem = f"its capability is above the {amount_text(limit, resource)} of a queue above it"
            yield f"capability:{resource}", problem, "lower it, or raise that one"
    for quota in ("guarantee", "deserved"):
        below = sum((Counter(_quota(each, quota)) for each in queues.values() if each["parent"] == name), Counter())
        for resource in below - Counter(_quota(queue, quota)):
            problem = f"the `{quota}` of its children is {amount_text(below[resource], resource)}, above its own"
            yield f"{quota}:{resource}", problem, f"give it a `{quota}` of at least as much"


def _ancestors(queues: Mapping[str, Row], name: str) -> list[Row]:
    """The nearest first, and without the root."""
    found = []
    while (name := queues[name]["parent"]) in queues and name != ROOT_QUEUE:
        found.append(queues[name])
    return found


def refused_conf(context: LintContext) -> Iterator[Candidate]:
    conf = Conf.of(context.policy)
    for tier, entries in enumerate(conf.tiers if conf.switches["admission"] == "vote" else ()):
        for position, entry in enumerate(entries):
            is_tree = entry.name == "drf" and entry.flags.get("enableHierarchy")
            if is_tree and any(each.name == "proportion" for each in entries):
                cause = "Volcano refuses a conf that has drf with enableHierarchy in one tier with proportion"
                yield Candidate(RULE, location_of(context, (tier, position)), cause, Refused("remove one of the two"))


RULES = (refused_queues, refused_conf)
