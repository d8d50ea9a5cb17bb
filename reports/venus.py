"""All policies on a real cluster's month."""

from collections.abc import Iterator

from study import POLICIES, VENUS, VENUS_CREDIT, Study, holds, picture, publish


def page() -> Iterator[str]:
    study = Study(VENUS / "cluster_log.csv", POLICIES, cluster=VENUS / "cluster.yaml")
    shown, order = study.shown, study.ranked()
    use = [study.value(name, "gpu_utilization") for name in order]
    holds([order[0], *order[-2:]] == ["srtf", "fifo", "volcano"], "srtf comes first, and fifo and volcano last")
    holds(
        study.ranked("wait_p99").index("strict") < study.ranked("wait_p99").index("greedy"), "strict's tail is shorter"
    )
    yield "# All policies on Venus"
    yield (
        f"When queues may borrow, Venus has room for its {study.variants['strict']['jobs']:,} jobs, and nine of the "
        f"eleven policies keep the mean wait between {shown(order[0])} (`{order[0]}`) and {shown(order[-3])} "
        f"(`{order[-3]}`). They differ in the tail: the p99 wait is {shown('strict', 'wait_p99')} under `strict`, "
        f"which takes lent GPUs back, and {shown('greedy', 'wait_p99')} under `greedy`, which does not."
    )
    yield (
        f"`fifo` has a mean wait of {shown('fifo')}, and Volcano's default configuration {shown('volcano')}: it "
        f"[scatters small jobs](volcano_kueue.md). GPU use tells none of this. It lies between {min(use):.1%} and "
        f"{max(use):.1%} under all of them, because a few long jobs decide when the run ends."
    )
    yield study.table
    yield "The best value is in bold, and changes are from `strict`."
    yield picture("venus", study.figures.waits(), study.figures.keys, "How long jobs wait on Venus")
    yield "## Method and credit"
    yield f"{VENUS_CREDIT} Each queue deserves its real quota, and may borrow. An evicted job resumes at no cost."


if __name__ == "__main__":
    publish(__file__, page, VENUS)
