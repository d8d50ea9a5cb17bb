"""All policies on a bundled workload."""

from collections.abc import Iterator

from study import HERE, POLICIES, Study, holds, picture, publish

from lab.report.page import markdown
from lab.report.tables import intervals_table

SEEDS, WARMUP = 10, "2d"


def page() -> Iterator[str]:
    study = Study("research", POLICIES, seeds=SEEDS, warmup=WARMUP)
    shown = study.shown
    verdicts = {name: each["differences"]["wait_mean"]["verdict"] for name, each in [*study.variants.items()][1:]}
    gentle = next(name for name in study.ranked() if not study.value(name, "preemptions"))
    holds(study.ranked()[0] == "srtf" and gentle == "greedy", "srtf wins, and greedy among those that never evict")
    holds(set(study.ranked()[-3:]) == {"fifo", "drf", "volcano"}, "fifo, drf and volcano come last")
    noise = ", ".join(f"`{name}`" for name, verdict in verdicts.items() if verdict == "noise")
    doubt = f"The difference from that is noise for {noise}." if noise else "No other mean is within its noise."
    packed = Study("research", HERE / "inputs/volcano-packed.yaml", seeds=SEEDS, warmup=WARMUP).shown("volcano-packed")
    yield "# All policies on a research cluster"
    yield (
        f"`srtf` has the shortest mean wait, {shown('srtf')}, but it knows how long each job has left, and evicts "
        f"{shown('srtf', 'preemptions')} times. Of the policies that never evict, `greedy` does best: "
        f"{shown('greedy')}. `strict`, which also gives each queue its share back, has {shown('strict')}. {doubt}"
    )
    yield (
        f"What costs most is to stop at a job that does not fit: `fifo` has {shown('fifo')} and `drf` {shown('drf')}. "
        f"Volcano's default configuration has {shown('volcano')}, and {packed} when it is "
        "[told to pack](volcano_kueue.md) its nodes."
    )
    yield study.table
    yield "The best value is in bold, and changes are from `strict`."
    yield picture("policies", study.figures.waits(), study.figures.keys, "How long jobs wait under each policy")
    caption, intervals = intervals_table(study.summary["variants"])
    yield f"{caption}:"
    yield markdown.table(intervals)
    yield "## Method"
    yield (
        f"The recipe `research` draws 20,000 jobs for 128 GPUs at a load of 0.8, anew for each of {SEEDS} seeds. An "
        "evicted job resumes at no cost, which favours the policies that evict. EDL is left out: it scales elastic "
        "jobs, and these have one size."
    )
    yield f"```sh\n{study.summary['command']}\n```"


if __name__ == "__main__":
    publish(__file__, page)
