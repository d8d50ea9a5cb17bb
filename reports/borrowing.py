"""Hard quotas against borrowing."""

from collections.abc import Iterator

from study import VENUS, VENUS_CREDIT, Study, holds, picture, publish

from lab.model.units import format_seconds

HARD, LENT = "hard quotas", "borrowing"
COSTLY = ["policy.restart=scratch"]


def page() -> Iterator[str]:
    files = {"cluster": VENUS / "cluster.yaml", "against": VENUS / "cluster-hard-quotas.yaml"}
    study, scratch, never = (
        Study(VENUS / "cluster_log.csv", policy, [HARD, LENT], set=edits, **files)
        for policy, edits in (("strict", []), ("strict", COSTLY), ("greedy", []))
    )
    shown, lent = study.shown, study.variants[LENT]
    winners = [each for each in lent["winners"] if each["by"] == "queue"]
    holds(len(winners) == len(lent["queues"]), "every queue gains")
    holds(study.value(LENT) < scratch.value(LENT) < study.value(HARD), "borrowing pays even if evictions lose work")
    losers = [each["name"] for each in never.variants[LENT]["losers"] if each["by"] == "queue"]
    yield "# Hard quotas against borrowing"
    yield (
        "Venus gave each team a fixed quota. Letting teams borrow idle GPUs, and taking them back on demand, cuts the "
        f"mean wait from {shown(HARD)} to {shown(LENT)}, and the p99 wait from {shown(HARD, 'wait_p99')} to "
        f"{shown(LENT, 'wait_p99')}. All {len(winners)} queues gain, most of all {winners[0]['name']}: its p95 wait "
        f"goes from {format_seconds(winners[0]['before'])} to {format_seconds(winners[0]['after'])}. Under hard "
        f"quotas, {study.idle(HARD, 'quota')} stand idle while jobs wait at their queue's limit."
    )
    yield (
        f"The price is {shown(LENT, 'preemptions')} evictions, and {lent['harms']['delayed']['count']:,} of the "
        f"{lent['jobs']:,} jobs wait longer than before. If an evicted job has to start from scratch, the mean wait is "
        f"{scratch.shown(LENT)}, and {scratch.shown(LENT, 'lost_gpu_hours')} GPU-hours of work are lost. Lending "
        f"without ever taking back, as `greedy` does, goes from {never.shown(HARD)} to {never.shown(LENT)}, and leaves "
        f"{len(losers)} of the queues worse off."
    )
    yield study.table
    title = "Hard quotas against borrowing: 23,859 jobs on 1,080 GPUs"
    holds(f"{lent['jobs']:,}" in title, "the picture's title has the number of jobs")
    yield picture("borrowing", study.figures.groups(), study.figures.keys, title)
    yield "## Method and credit"
    yield (
        "The policy is `strict`. With hard quotas, each queue's capability is its quota, on nodes that all queues "
        "share. On the real cluster each queue had nodes of its own, which is stricter still."
    )
    yield VENUS_CREDIT


if __name__ == "__main__":
    publish(__file__, page, VENUS)
