"""Volcano against Kueue on one cluster."""

from collections.abc import Iterator

from study import HERE, VENUS, VENUS_CREDIT, Study, holds, picture, publish

VOLCANOS = ("volcano-balance-only", "volcano-unbalanced", "volcano-packed", "volcano-reclaim")
OWN = {name: HERE / "inputs" / f"{name}.yaml" for name in (*VOLCANOS, "kueue-packed")}


def page() -> Iterator[str]:
    policies = ["volcano", *(OWN[name] for name in VOLCANOS), "kueue", OWN["kueue-packed"]]
    study = Study(VENUS / "cluster_log.csv", policies, cluster=VENUS / "cluster.yaml")
    shown, value = study.shown, study.value
    holds(value("volcano") > 20 * value("volcano-unbalanced"), "the score for balance causes most of Volcano's wait")
    holds(value("volcano-balance-only") > value("volcano"), "the score for free CPU and memory does not cause it")
    holds(value("volcano-unbalanced") > value("volcano-packed"), "packing GPUs gains more")
    holds(value("kueue") > 1.5 * value("kueue-packed"), "packing wins under Kueue")
    yield "# Volcano against Kueue"
    yield (
        f"On Venus, where pods are put matters more than which scheduler admits them. With the configuration that "
        f"Volcano's installer writes, the mean wait is {shown('volcano')}, and "
        f"{study.idle('volcano', 'fragmentation')} stand idle on partly used nodes while jobs wait."
    )
    yield (
        f"The cause is the [score for balanced resources](../docs/volcano-plugins.md#nodes) in `nodeorder`, which "
        f"counts GPUs. These jobs take a far larger part of a node's GPUs than of its CPU and memory, so the node with "
        f"the fewest GPUs in use looks the most balanced. Small jobs therefore spread over the nodes that large ones "
        f"need whole. With `balancedresource.weight: 0` and no other change, the mean wait is "
        f"{shown('volcano-unbalanced')}, and {study.idle('volcano-unbalanced', 'fragmentation')} stand idle in that "
        f"way. Switching off the score for free CPU and memory instead, with `leastrequested.weight: 0`, raises the "
        f"wait to {shown('volcano-balance-only')}. With `binpack` on GPUs in place of `nodeorder`, it is "
        f"{shown('volcano-packed')}."
    )
    yield (
        f"Kueue leaves placement to [kube-scheduler](../docs/kube-scheduler.md). The mean wait is {shown('kueue')} "
        f"with its default scores, which spread pods, and {shown('kueue-packed')} if it packs GPUs. When both pack "
        f"and both take lent GPUs back, the p99 wait is {shown('volcano-reclaim', 'wait_p99')} under Volcano, for "
        f"{shown('volcano-reclaim', 'preemptions')} evictions, and {shown('kueue-packed', 'wait_p99')} under Kueue, "
        f"for {shown('kueue-packed', 'preemptions')}."
    )
    yield study.table
    yield "The best value is in bold, and changes are from `volcano`."
    yield picture("volcano_kueue", study.figures.groups(), study.figures.keys, "Who waits under Volcano and Kueue")
    yield "## Method and credit"
    files = ", ".join(f"[`{name}`](inputs/{name}.yaml)" for name in OWN)
    yield (
        f"The versions are Volcano 1.15 and Kueue 0.19. The other variants are {files}. Kueue runs the "
        "[queues as one cohort](../docs/kueue-input.md#plain-queues-under-kueue). An evicted job resumes at no cost. "
        "These nodes are given plenty of CPU and memory. Where jobs take those in step with GPUs, the score for "
        "balance spreads them less. Volcano's own code [starts a part of these jobs](../docs/trust.md#real-schedulers) "
        "at the same times as the lab."
    )
    yield VENUS_CREDIT


if __name__ == "__main__":
    publish(__file__, page, VENUS)
