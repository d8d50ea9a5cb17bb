"""The placements, by the protocol of the FGD paper."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
import yaml
from study import SHARED, holds, picture, publish

import lab
from lab.model.policy import PLACEMENTS
from lab.report.page import charts, markdown
from lab.report.page.blocks import Chart, Figure, variant_keys
from lab.report.tables import Cell, Table

DATA = SHARED / "cases/reference/openb-full"
GPUS, PODS, UNTIL, SHUFFLES = 6212, 8152, 130, 5


def curve(folder: Path, placement: str) -> pl.DataFrame:
    """The GPUs allocated over those asked for so far, both in percent of the cluster."""
    edits = [f"policy.placement={placement}", *[f"policy.target={DATA / 'target-workload.csv'}"] * (placement == "fgd")]
    jobs = lab.run(folder / "jobs.parquet", "greedy", cluster=folder / "cluster.yaml", set=edits).jobs
    asked = pl.read_parquet(folder / "jobs.parquet")["gpu"].to_numpy() / GPUS * 100
    given = (asked * jobs["start"].is_not_null().to_numpy()).cumsum()
    points = pl.DataFrame({"arrived": asked.cumsum().round().astype(int), "lab": given.round(2)})
    return points.group_by("arrived", maintain_order=True).mean()


def shuffled(folder: Path, seed: int) -> Path:
    rng, pods = np.random.default_rng(seed), pl.read_parquet(DATA / "jobs.parquet").head(PODS)
    drawn = pods[np.append(rng.permutation(PODS), rng.integers(PODS, size=PODS))]
    drawn = drawn.filter(pl.col("gpu").cum_sum() <= GPUS * UNTIL / 100)
    drawn.with_columns(job=pl.int_range(pl.len()), submit=pl.int_range(pl.len())).write_parquet(folder / "jobs.parquet")
    nodes = yaml.safe_load((DATA / "cluster.yaml").read_text())["nodes"]
    (folder / "cluster.yaml").write_text(
        yaml.safe_dump({"nodes": [nodes[each] for each in rng.permutation(len(nodes))]})
    )
    return folder


def page() -> Iterator[str]:
    curves = {name: curve(DATA, name) for name in PLACEMENTS}
    ends: dict[str, list[float]] = {name: [] for name in PLACEMENTS}
    for seed in range(SHUFFLES):
        with tempfile.TemporaryDirectory() as scratch:
            folder = shuffled(Path(scratch), seed)
            for name, own in ends.items():
                own.append(curve(folder, name)["lab"][-1])
    paper = (
        pl.read_csv(DATA / "published.csv").filter(workload="default").rows_by_key("placement", named=True, unique=True)
    )
    theirs = pl.read_csv(DATA / "allocation-seed42.csv", infer_schema_length=None)
    gaps = {
        name: curves[name].join(theirs, "arrived").select((pl.col("lab") - pl.col(name)).abs().max()).item()
        for name in paper
    }
    mean = {name: float(np.mean(own)) for name, own in ends.items()}
    order = sorted(mean, key=mean.get, reverse=True)
    holds(all(gap <= 0.01 for name, gap in gaps.items() if name != "random"), "the curves are the published ones")
    holds(order[:2] == ["fgd", "first-fit"], "fgd comes first, and first-fit second")
    yield "# Placements against the FGD paper"
    yield (
        f"The lab repeats the paper's result. When more is asked for than there is, `fgd` gets {mean['fgd']:.1f}% of "
        f"the GPUs allocated, `best-fit` {mean['best-fit']:.1f}% and `random` {mean['random']:.1f}%. On the paper's "
        "own sequence of pods, each curve is within 0.01 points of the published one, and that of `random` within "
        f"{gaps['random']:.2f}."
    )
    yield (
        f"The paper has no `first-fit`. It reaches {mean['first-fit']:.1f}%: more than any of the paper's baselines, "
        f"and {mean['fgd'] - mean['first-fit']:.1f} points less than `fgd`. `spread` reaches {mean['spread']:.1f}%."
    )
    rows = [
        [
            Cell(name),
            Cell(f"{mean[name]:.2f}", f"{min(ends[name]):.2f} to {max(ends[name]):.2f}"),
            Cell(
                "{mean_at_130:.2f}".format(**paper[name]), "{min_at_130:.2f} to {max_at_130:.2f}".format(**paper[name])
            )
            if name in paper
            else Cell("-"),
        ]
        for name in order
    ]
    yield markdown.table(Table(["placement", f"% allocated, {SHUFFLES} shuffles", "in the paper, 10 shuffles"], rows))
    yield _picture({name: curves[name] for name in order})
    yield "## Method and credit"
    yield (
        f"{PODS:,} pods are shuffled, and more are drawn from them until {UNTIL}% of the {GPUS:,} GPUs is asked for. "
        "They come one by one to 1,213 shuffled nodes and never end; one that does not fit is passed over. The table "
        "gives the mean and the range at the end, and the picture the paper's sequence of seed 42."
    )
    yield (
        "The pods, the nodes and the protocol are from Weng et al., *Beware of Fragmentation: Scheduling GPU-Sharing "
        "Workloads with Fragmentation Gradient Descent*, ATC 2023: Alibaba's `cluster-trace-gpu-v2023`, and the "
        "results in the paper's [artifact](https://github.com/hkust-adsl/kubernetes-scheduler-simulator)."
    )


def _picture(curves: dict[str, pl.DataFrame]) -> str:
    keys, tails = variant_keys(list(curves)), [each.filter(pl.col("arrived") >= 85) for each in curves.values()]
    across = charts.Axis(
        charts.plain_axis("GPUs asked for, % of the cluster").encoding | {"scale": {"domain": [85, UNTIL]}}
    )
    axes = across, charts.plain_axis("GPUs not allocated, %", 20)
    series = [(100 - each["lab"]).to_list() for each in tails]
    figure = Figure("placements", [Chart("", charts.lines(keys, axes, dict.fromkeys(tails[0]["arrived"], ""), series))])
    return picture("placements", figure, keys, "GPUs that stay unallocated as the cluster fills")


if __name__ == "__main__":
    publish(__file__, page, DATA)
