"""Volcano against Kueue on one cluster."""

from collections.abc import Iterator

from study import HERE, VENUS, VENUS_CREDIT, Study, holds, picture, publish

OWN = {name: HERE / "inputs" / f"{name}.yaml" for name in ("volcano-packed", "volcano-reclaim", "kueue-spread")}


def page() -> Iterator[str]:
    policies = ["volcano", OWN["kueue-spread"], OWN["volcano-packed"], OWN["volcano-reclaim"], "kueue"]
    study = Study(VENUS / "cluster_log.csv", policies, cluster=VENUS / "cluster.yaml")
    shown, value = study.shown, study.value
    holds(set(study.ranked()[-2:]) == {"volcano", "kueue-spread"}, "the two that spread pods come last")
    holds(value("kueue-spread") > 5 * value("kueue") and value("volcano") > 5 * value("volcano-packed"), "packing wins")
    yield "# Volcano against Kueue"
    yield (
        f"On Venus, where pods are put matters more than which scheduler admits them. With the configuration that "
        f"Volcano's installer writes, the mean wait is {shown('volcano')}. Its node scores spread small jobs, so large "
        f"ones find no whole node: {study.idle('volcano', 'fragmentation')} stand idle in scraps while jobs wait. With "
        f"`binpack` in place of `nodeorder`, that falls to {study.idle('volcano-packed', 'fragmentation')}, and the "
        f"mean wait to {shown('volcano-packed')}."
    )
    yield (
        f"Kueue leaves placement to Kubernetes, and the same holds: {shown('kueue-spread')} if pods are spread, and "
        f"{shown('kueue')} if each takes the first node with room. When both pack and both take lent GPUs back, the "
        f"p99 wait is {shown('volcano-reclaim', 'wait_p99')} under Volcano, for "
        f"{shown('volcano-reclaim', 'preemptions')} evictions, and {shown('kueue', 'wait_p99')} under Kueue, for "
        f"{shown('kueue', 'preemptions')}."
    )
    yield study.table
    yield "The best value is in bold, and changes are from `volcano`."
    yield picture("volcano_kueue", study.figures.groups(), study.figures.keys, "Who waits under Volcano and Kueue")
    yield "## Method and credit"
    files = ", ".join(f"[`{name}`](inputs/{name}.yaml)" for name in OWN)
    yield (
        f"The versions are Volcano 1.15 and Kueue 0.19. The other variants are {files}. Kueue runs the "
        "[queues as one cohort](../docs/kueue-input.md#plain-queues-under-kueue). An evicted job resumes at no cost. "
        "`nodeorder` scores by CPU and memory, of which these nodes are given plenty; on real ones it may spread less."
    )
    yield VENUS_CREDIT


if __name__ == "__main__":
    publish(__file__, page, VENUS)
