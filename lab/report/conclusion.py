"""A comparison in a few sentences, the weightiest first."""

from collections.abc import Iterator, Sequence
from typing import Any

from lab.model.comparison import HARMS
from lab.model.invariants import EFFICIENCY, SAFETY
from lab.model.metrics import METRICS, Metric, is_same
from lab.model.trace import left_out
from lab.model.units import counted, format_seconds, joined

Entry = dict[str, Any]
"""A variant, as in the JSON."""


class Name(str):
    """A part of a sentence that is set in bold."""


Sentence = list[str]

_MOST_NAMED = 3
_UNSERVED = Metric("jobs that never run", "number")
_IDLE = {
    "order": "a job that fitted was held back by the policy",
    "quota": "a job was held back by a quota",
    "fragmentation": "a job waited because the free GPUs were scattered",
    "gang": "a job waited for more GPUs to come free",
}


def conclusion(summary: dict[str, Any]) -> list[Sentence]:
    variants = summary["variants"]
    changed = [each for each in variants if each["baseline"]]
    if untimed := [each["name"] for each in variants if each["lacks_end_times"]]:
        lead = [["Waits cannot be judged: under ", *listing(untimed), ", no job of the snapshot has an end time."]]
    elif not changed:
        lead = list(_alone(variants[0]))
    elif len(changed) == 1:
        lead = list(_pair(changed[0]))
    elif len({each["baseline"] for each in changed}) > 1:
        lead = list(_pairs(changed))
    else:
        lead = list(_field(variants))
    caveats = [[each] for each in left_out(one for each in variants for one in each["caveats"])]
    return [*lead[:1], *caveats, *lead[1:], *_broken(variants), *_wasteful(variants, summary["invariants"])]


def moved(group: Entry) -> str:
    """What happened to a winner or a loser."""
    metric = METRICS.get(group["metric"], _UNSERVED)
    return f"{metric.title} {metric.shown(group['before'])} to {metric.shown(group['after'])}"


def unserved(variant: Entry) -> float:
    count: float = variant["metrics"]["rejected"] + variant["metrics"]["never_started"]
    return count


def listing(names: Sequence[str]) -> Sentence:
    """Like `a, b, c and 2 more`."""
    shown: list[str] = [Name(name) for name in names]
    if len(names) > _MOST_NAMED + 1:
        shown[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED:,} more"]
    parts = [part for name in shown for part in (", ", name)][1:]
    if len(shown) > 1:
        parts[-2] = " and "
    return parts


def waiting_less(count: int) -> str:
    """The end of a sentence on the jobs that were harmed."""
    return f"; {count:,} {'waits' if count == 1 else 'wait'} less" if count else ""


def _alone(variant: Entry) -> Iterator[Sentence]:
    metrics = variant["metrics"]
    shown = {name: metric.shown(metrics[name]) for name, metric in METRICS.items()}
    jobs = counted(round(variant["jobs"]), "job")
    waited = f"the mean wait of {jobs} is {shown['wait_mean']}, and the p95 wait {shown['wait_p95']}."
    if not metrics["wait_mean"]:
        waited = "no job waits." if metrics["wait_mean"] == 0 else "no job runs."
    yield ["Under ", Name(variant["name"]), f", {waited}"]
    waits = {name: each["wait_p95"] or 0 for name, each in variant["queues"].items()}
    if len(waits) > 1 and waits[name := max(waits, key=waits.__getitem__)]:
        yield ["Queue ", Name(name), f" waits longest: its p95 wait is {format_seconds(waits[name])}."]
    if unserved(variant):
        yield [f"Of the jobs, {shown['rejected']} are rejected and {shown['never_started']} never start."]
    if metrics["gpu_utilization"] is not None:
        yield [f"The GPUs are {shown['gpu_utilization']} used.{_why_idle(variant)}"]


def _why_idle(variant: Entry) -> str:
    idle = variant.get("idle_gpu_hours") or {}
    cause = max(_IDLE, key=lambda each: idle.get(each, 0))
    share = idle[cause] / sum(idle.values()) if idle.get(cause) else 0
    return f" In {share:.0%} of the idle GPU time, {_IDLE[cause]}." if share >= 0.05 else ""


def _pairs(changed: Sequence[Entry]) -> Iterator[Sentence]:
    """The sentences for a comparison in which each variant has its own base."""
    gravest_first = sorted(changed, key=lambda each: -len(_queues_among(each["losers"])))
    for variant in gravest_first[:_MOST_NAMED]:
        yield from list(_pair(variant))[:2]
    if rest := gravest_first[_MOST_NAMED:]:
        hurting = sum(bool(_queues_among(each["losers"])) for each in rest)
        if hurting:
            yield [f"A queue is hurt in {hurting:,} more of the {len(changed):,} pairs."]
        else:
            yield [f"In the rest of the {len(changed):,} pairs, no queue is clearly worse off."]


def _queues_among(groups: Sequence[Entry]) -> list[Entry]:
    return [each for each in groups if each["by"] == "queue"]


def _subject(variant: Entry) -> Sentence:
    side, _, setting = variant["name"].partition(", ")
    if side != "change" or variant["baseline"] != variant["name"].replace("change", "base", 1):
        return ["Going from ", Name(variant["baseline"]), " to ", Name(variant["name"])]
    return ["With ", Name(setting), ", the change"] if setting else ["The change"]


def _pair(variant: Entry) -> Iterator[Sentence]:
    subject, losers, winners = _subject(variant), _queues_among(variant["losers"]), _queues_among(variant["winners"])
    verdicts, harms = {each["verdict"] for each in variant["differences"].values()}, variant["harms"]
    if verdicts == {"same"} and not any(each["count"] for each in harms.values()):
        yield [*subject, " makes no difference: every job waits as long as before."]
        return
    if losers:
        yield [*subject, " hurts ", *_queues(losers)]
        if winners:
            yield ["It helps ", *_queues(winners)]
    elif winners:
        yield [*subject, " helps ", *_queues(winners), " No queue is clearly worse off."]
    elif "too-few" in verdicts:
        yield [*subject, " cannot be judged on so few samples; take at least 6."]
    else:
        yield [*subject, " leaves no queue clearly better or worse off."]
    is_pace = harms["slowed"]["count"] > 0 or any(each["metric"] == "jct_mean" for each in (*losers, *winners))
    names = ("wait_mean", "wait_p95", "jct_mean", "gpu_utilization")
    found = {name: variant["differences"][name] for name in names if is_pace or name != "jct_mean"}
    if went := [_went(name, each) for name, each in found.items() if None not in (each["before"], each["after"])]:
        yield [f"Over all jobs: {'; '.join(went)}."]
    hurt = [f"{counted(harms[harm]['count'], 'job')} {words}" for harm, words in HARMS.items() if harms[harm]["count"]]
    if hurt:
        yield [f"It leaves {joined(hurt)}{waiting_less(harms['sooner']['count'])}."]


def _queues(groups: Sequence[Entry]) -> Sentence:
    first, metric = groups[0], METRICS.get(groups[0]["metric"])
    what = f"its {metric.title} goes" if metric else "its jobs that never run go"
    before, after = ((metric or _UNSERVED).shown(first[when]) for when in ("before", "after"))
    which = "queue " if len(groups) == 1 else f"{len(groups):,} queues, most of all "
    return [which, Name(first["name"]), f": {what} from {before} to {after}."]


def _went(name: str, found: Entry) -> str:
    metric = METRICS[name]
    before, after = metric.shown(found["before"]), metric.shown(found["after"])
    if before == after:
        return f"{metric.title} stays at {after}"
    return f"{metric.title} goes from {before} to {after}{_doubt(found)}"


def _doubt(found: Entry) -> str:
    return {"noise": " (within the noise)", "too-few": " (too few samples to be sure)"}.get(found["verdict"], "")


def _field(variants: Sequence[Entry]) -> Iterator[Sentence]:
    base, ranked = variants[0], [each for each in variants if each["metrics"]["wait_mean"] is not None]
    if not ranked:
        yield ["No variant runs any job."]
        return
    # Turning jobs away shortens the waits, so only those that serve the most can win.
    fewest = min(map(unserved, ranked))
    ranked, shirkers = ([each for each in ranked if (unserved(each) == fewest) == side] for side in (True, False))
    means, tails = _least(ranked, "wait_mean"), _least(ranked, "wait_p95")
    quickest = _least([each for each in ranked if each["metrics"]["jct_mean"] is not None], "jct_mean")
    if len(means) == len(tails) == len(variants):
        yield [f"All {len(variants)} variants give the same mean wait, {_shown(base, 'wait_mean')}, and the same p95."]
        if 0 < len(quickest) < len(variants):
            yield _lead(quickest, "jct_mean", base)
        return
    among = "Of the variants that run the most jobs, " if shirkers else ""
    yield [among, *_lead(means, "wait_mean", base)]
    if len(tails) < len(ranked) and not any(each in means for each in tails):
        yield _lead(tails, "wait_p95", base)
    winner = means[0]
    if quickest and winner not in quickest:
        yield _lead(quickest, "jct_mean", base)
    if losers := _queues_among(winner["losers"]):
        yield ["But ", Name(winner["name"]), " hurts ", *_queues(losers)]
    if winner["metrics"]["preemptions"] > base["metrics"]["preemptions"]:
        evictions = counted(round(winner["metrics"]["preemptions"]), "eviction")
        gentle = _least([each for each in ranked if not each["metrics"]["preemptions"]], "wait_mean")
        cost = [Name(winner["name"]), f" takes {evictions} for that."]
        if gentle:
            cost += [" With none, ", Name(gentle[0]["name"]), f" does best: {_shown(gentle[0], 'wait_mean')}."]
        yield cost
    last = max(ranked, key=lambda each: each["metrics"]["wait_mean"])
    if last is not base and last["metrics"]["wait_mean"] > 1.5 * winner["metrics"]["wait_mean"]:
        yield [Name(last["name"]), f" does worst, with a mean wait of {_shown(last, 'wait_mean')}.{_why_idle(last)}"]
    if shirkers:
        most = counted(round(max(map(unserved, shirkers)) - fewest), "job")
        yield ["Under ", *listing([each["name"] for each in shirkers]), f", fewer jobs run, by up to {most}."]
    noise = [each["name"] for each in variants[1:] if each["differences"]["wait_mean"]["verdict"] == "noise"]
    if noise:
        yield ["In mean wait, the difference of ", *listing(noise), " from ", Name(base["name"]), " is noise."]


def _least(variants: Sequence[Entry], name: str) -> list[Entry]:
    least = min((each["metrics"][name] for each in variants), default=0)
    return [each for each in variants if is_same(each["metrics"][name], least)]


def _lead(best: Sequence[Entry], name: str, base: Entry) -> Sentence:
    verb = "has" if len(best) == 1 else "share"
    opening = [*listing([each["name"] for each in best]), f" {verb} the shortest {METRICS[name].title}: "]
    if _shown(best[0], name) == _shown(base, name):
        return [*opening, f"{_shown(base, name)}."]
    doubt = _doubt(best[0]["differences"][name])
    return [*opening, f"{_shown(best[0], name)}, against {_shown(base, name)} under ", Name(base["name"]), f"{doubt}."]


def _shown(variant: Entry, name: str) -> str:
    return METRICS[name].shown(variant["metrics"][name])


def _broken(variants: Sequence[Entry]) -> list[Sentence]:
    return _breaches(variants, SAFETY, "Safety is broken") or [["No promised safety invariant is broken."]]


def _wasteful(variants: Sequence[Entry], named: Sequence[str]) -> list[Sentence]:
    """Correct schedulers waste room by design, so only the invariants that were asked for get a sentence."""
    checked = [name for name in named if name in EFFICIENCY and any(name in each["violations"] for each in variants)]
    if not checked:
        return []
    return _breaches(variants, checked, "Waste is found") or [[f"No waste is found by {joined(checked)}."]]


def _breaches(variants: Sequence[Entry], invariants: Sequence[str], opening: str) -> list[Sentence]:
    breakers: dict[str, list[str]] = {}
    for each in variants:
        if broken := [name for name in invariants if each["violations"].get(name) and name not in each["waived"]]:
            breakers.setdefault(joined(broken), []).append(each["name"])
    return [[f"{opening} under ", *listing(names), f": {which}."] for which, names in breakers.items()][:_MOST_NAMED]
