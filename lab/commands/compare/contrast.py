"""A variant beside its baseline: in all, by queue and by job size."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from lab.commands.compare.intervals import difference
from lab.commands.compare.runs import Runs
from lab.model.metrics import METRICS
from lab.model.sizes import SIZES
from lab.report.conclusion import conclusion

NOTABLE = 0.05
"""The smallest relative change in its wait that makes a group a winner or a loser."""
_WAITS = ("wait_p95", "wait_mean")
_GROUP = ("by", "name")


def comparison(
    trace: str, variants: Sequence[Runs], command: str, seeds: int = 1, warmup: float = 0, named: Sequence[str] = ()
) -> dict[str, Any]:
    """What `--format json` prints. `named` are the invariants that were asked for."""
    entries = [_entry(each) for each in variants]
    warnings = list(dict.fromkeys(warning for each in entries for warning in each["warnings"]))
    if sum(each.startswith("no nodes are given") for each in warnings) > 1:
        warnings.append("the variants ran on clusters of different sizes; to compare them on one, give --cluster")
    if seeds > 1 and all(each.is_fixed for each in variants):
        warnings.append(
            "every seed gave the same run, so there are no intervals: the jobs are fixed and no policy here is random; "
            "to vary the jobs, compare on a recipe or on many traces"
        )
    summary = {"trace": trace, "variants": entries, "seeds": seeds, "warmup": warmup, "command": command}
    summary["invariants"] = list(named)
    return summary | {"conclusion": ["".join(each) for each in conclusion(summary)], "warnings": warnings}


def _entry(runs: Runs) -> dict[str, Any]:
    summary, base = runs.summary, runs.baseline
    sizes = {row.pop("name"): row for row in runs.groups.filter(by="size").drop("by").iter_rows(named=True)}
    moved = [] if base is None else sorted(_moved(base, runs), key=_by_gravity)
    return {
        "name": runs.name,
        **summary,
        "sizes": {each.title: sizes[each.title] for each in SIZES if each.title in sizes},
        "waits": runs.waits,
        **({"idle_gpu_hours": runs.profile.idle} if runs.profile else {}),
        "baseline": base and base.name,
        "differences": {} if base is None else _differences(base, runs),
        "winners": [each for each in moved if each["verdict"] == "better"],
        "losers": [each for each in moved if each["verdict"] == "worse"],
        "harms": runs.harms,
    }


def _differences(base: Runs, runs: Runs) -> dict[str, Any]:
    paired = None if base.is_fixed and runs.is_fixed else _paired(base.samples, runs.samples, "sample")
    before, after = base.summary["metrics"], runs.summary["metrics"]
    return {
        name: difference(metric, before[name], after[name], None if paired is None else paired[name])
        for name, metric in METRICS.items()
    }


def _paired(before: pl.DataFrame, after: pl.DataFrame, *keys: str) -> pl.DataFrame:
    both = after.join(before, keys, maintain_order="left")
    return both.select(*keys, *(pl.col(name) - pl.col(f"{name}_right") for name in after.columns if name not in keys))


def _moved(base: Runs, runs: Runs) -> Iterator[dict[str, Any]]:
    samples = {}
    if not (base.is_fixed and runs.is_fixed):
        samples = _paired(base.group_samples, runs.group_samples, "sample", *_GROUP).partition_by(_GROUP, as_dict=True)
    for row in runs.groups.join(base.groups, _GROUP, maintain_order="left").iter_rows(named=True):
        own = samples.get((row["by"], row["name"]))
        for name in _deciding(row):
            spread = None if own is None else own[name]
            if name == "unserved" and spread is not None and not ((spread < 0).any() and (spread > 0).any()):
                spread = None  # a job that is turned away in one sample, and never the reverse, is no noise
            found = difference(METRICS.get(name, METRICS["rejected"]), row[f"{name}_right"], row[name], spread)
            if found["verdict"] in ("better", "worse"):
                yield {"by": row["by"], "name": row["name"], "jobs": row["jobs"], "metric": name, **found}
                break


def _deciding(row: dict[str, Any]) -> list[str]:
    """Those of a group's figures that have moved, the weightiest first.

    Turning a job away shortens the waits of the rest. And waits tell the whole story only while jobs run as long as
    before, which elastic ones need not; but the times of those that finish say nothing if fewer or more do.
    """
    has_other_pace = _has_moved(row, "ran_mean") and row["finished"] == row["finished_right"]
    names = ["unserved", "jct_mean", *_WAITS] if has_other_pace else ["unserved", *_WAITS]
    return [name for name in names if _has_moved(row, name)]


def _has_moved(row: dict[str, Any], name: str) -> bool:
    before, after, least = row[f"{name}_right"], row[name], 0 if name == "unserved" else NOTABLE
    return before is not None and after is not None and abs(after - before) > least * max(before, after)


def _by_gravity(moved: dict[str, Any]) -> tuple[bool, float]:
    return moved["metric"] != "unserved", -abs(moved["after"] - moved["before"])
