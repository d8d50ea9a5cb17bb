"""`lab generate`: a synthetic trace from a recipe, or like another trace."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from lab.commands.batches import check_seed, check_whole
from lab.commands.inputs import ClusterLike, Inputs, Named, listed
from lab.formats.column_maps import MapLike, Reading
from lab.formats.frames import TraceLike
from lab.formats.output import Kind, Output, output_folder
from lab.formats.recipes import LEAST_LOAD, MOST_LOAD, as_in_files, find_recipe, read_recipe
from lab.formats.writers import in_seconds
from lab.model import limits
from lab.model.errors import InputError, quoted
from lab.model.trace import RESOURCE, amount, gpu_hours
from lab.model.units import CPU, GPU, MILLI, SECOND, short_name
from lab.workloads.lookalike import Drawn, Sampler, likeness, without_names
from lab.workloads.synthetic import draw

_JOBS_A_PIECE = 1_000_000
_JOBS_COMPARED = 1_000_000


class Lookalike:
    def __init__(self, inputs: Inputs) -> None:
        source = inputs.source
        if sum(len(part.ids) for part in source.parts) > 1:
            raise InputError(f"--like: {source.name} holds several traces; name one")
        trace = inputs.load(source.parts[0])
        if trace.jobs.is_empty():
            raise InputError(f"--like: {source.name} has no jobs to imitate; name a trace that has some")
        self.name, self.like, self.warnings = source.name, without_names(trace), trace.notes.warnings
        self.skipped = trace.notes.skipped
        if self.like.left_out:
            self.warnings.append(f"the new trace leaves out the old one's {', '.join(self.like.left_out)}")
        self.resource = GPU if trace.jobs.select((amount(GPU) > 0).any()).item() else CPU
        jobs = self.like.tasks.group_by("ordinal", maintain_order=True).agg(
            pl.col("queue", "submit", "duration").first(),
            size=(amount(self.resource) * pl.col("replicas")).sum(),
            tasks=pl.len().cast(pl.Int64),
        )
        work = pl.col("size").cast(pl.Float64) * pl.col("duration").fill_null(0)
        self.jobs = jobs.with_columns(work=work, trace=0, first_task=pl.col("tasks").cum_sum() - pl.col("tasks"))
        self.usual_jobs, nodes = jobs.height, self.like.nodes
        self.capacity = float(nodes[RESOURCE + self.resource].sum()) if nodes.height else 0.0
        self.step = 1 if (self.jobs["duration"] % SECOND > 0).any() else SECOND

    def write(self, output: Output, jobs: int, traces: int, load: float | None, seed: int) -> dict[str, Any]:
        if load is not None and not (self.capacity and self.jobs["work"].sum()):
            raise InputError(
                f"--load: this needs jobs that end, and nodes with {short_name(self.resource)}; give those with "
                "--cluster, or leave --load out"
            )
        sampler, step = Sampler(self.jobs, jobs), max(_JOBS_A_PIECE // jobs, 1)
        hours, samples = 0.0, list[pl.DataFrame]()
        for first in range(0, traces, step):
            rng, numbers = np.random.default_rng([seed, first]), range(first, min(first + step, traces))
            made = self._jobs([sampler.draw(rng, load and load * self.capacity) for _ in numbers], first)
            if first * jobs < _JOBS_COMPARED:
                samples.append(made)
            tasks = self._tasks(made)
            hours += float(tasks.select(gpu_hours()).to_numpy().sum())
            output.append("jobs", as_in_files(in_seconds(tasks if traces > 1 else tasks.drop("trace"))))
        for kind, table in (("nodes", self.like.nodes), ("queues", self.like.queues)):
            output.append(kind, as_in_files(table))
        close = likeness(self.jobs, pl.concat(samples))
        close["size_in"] = "GPUs" if self.resource == GPU else "cores"
        demand = close["generated"]["demand"]
        return {
            "gpu_hours": hours,
            "like": self.name,
            "skipped": self.skipped,
            "load": demand * MILLI / self.capacity if demand and self.capacity else None,
            "gpus": self.like.nodes[RESOURCE + GPU].sum() / MILLI if self.like.nodes.height else 0,
            "closeness": close,
            "warnings": self.warnings,
        }

    def _jobs(self, traces: Iterable[Drawn], first: int) -> pl.DataFrame:
        sources, submits, stretch = (np.stack(each) for each in zip(*traces, strict=True))
        numbers = np.indices(sources.shape)
        duration = (pl.col("duration") * pl.Series(stretch.ravel()) / self.step).round() * self.step
        blurred = pl.when(pl.col("duration") > 0).then(duration.clip(self.step, limits.DURATION_MS))
        return self.jobs[sources.ravel()].with_columns(
            trace=numbers[0].ravel() + first,
            job=numbers[1].ravel(),
            submit=submits.ravel(),
            duration=blurred.otherwise("duration").cast(pl.Int64),
        )

    def _tasks(self, made: pl.DataFrame) -> pl.DataFrame:
        rows = made.select("trace", "job", "submit", new="duration", row="first_task", tasks="tasks")
        if self.like.tasks.height > self.jobs.height:
            rows = rows.with_columns(row=pl.int_ranges("row", pl.col("row") + pl.col("tasks"))).explode("row")
        tasks = rows.hstack(self.like.tasks.drop("ordinal", "submit")[rows["row"]])
        # A limit that the job kept, it still keeps; one that was only its duration follows that.
        limit, old, new = pl.col("estimate"), pl.col("duration"), pl.col("new")
        estimate = (
            pl.when(limit == old).then(new).when(limit > old).then(pl.max_horizontal(limit, new)).otherwise(limit)
        )
        return tasks.with_columns(duration=new, estimate=estimate).drop("new", "row", "tasks")


DEFAULT_RECIPE = "research"


def generate(
    recipe: Named | None = None,
    *,
    out: Named,
    jobs: int | None = None,
    traces: int = 1,
    load: float | None = None,
    seed: int = 0,
    force: bool = False,
    like: TraceLike | Sequence[TraceLike] | None = None,
    cluster: ClusterLike = (),
    map: MapLike = (),
    skip_bad_rows: bool = False,
    timezone: str = "UTC",
) -> dict[str, Any]:
    """Writes a trace folder, and returns what `--format json` prints. `jobs` is for each trace."""
    if like is None and (listed(cluster) or map or skip_bad_rows or timezone != "UTC"):
        raise InputError("--cluster, --map, --skip-bad-rows and --timezone go with --like; a recipe needs none")
    if like is not None and recipe is not None:
        raise InputError(f"--like: this cannot be combined with the recipe {quoted(recipe)}; leave one out")
    inputs = None if like is None else Inputs(like, cluster, (), timezone, Reading(map, skip_bad_rows))
    model = Lookalike(inputs) if inputs else _FromRecipe(DEFAULT_RECIPE if recipe is None else recipe)
    jobs = model.usual_jobs if jobs is None else jobs
    check_whole("--jobs", jobs, 1, limits.JOBS)
    check_whole("--traces", traces, 1, limits.GENERATED_JOBS // jobs)
    check_seed(seed)
    if load is not None and not (isinstance(load, int | float) and LEAST_LOAD <= load <= MOST_LOAD):
        raise InputError(f"--load: {quoted(load)} is out of range; write a number from {LEAST_LOAD} to {MOST_LOAD}")
    with output_folder(Path(out), force, inputs.files if inputs else (), Kind.TRACE) as output:
        figures = model.write(output, jobs, traces, load, seed)
    return {"traces": traces, "jobs": traces * jobs, "skipped": {}, **figures, "seed": seed, "out": str(out)}


class _FromRecipe:
    def __init__(self, name: Named) -> None:
        self.recipe = read_recipe(find_recipe(name if isinstance(name, str) else Path(name)))
        self.usual_jobs = self.recipe.jobs

    def write(self, output: Output, jobs: int, traces: int, load: float | None, seed: int) -> dict[str, Any]:
        chosen, hours = replace(self.recipe, jobs=jobs, load=self.recipe.load if load is None else load), 0.0
        for piece in draw(chosen, traces, seed):
            hours += float(piece.select(gpu_hours()).to_numpy().sum())
            output.append("jobs", as_in_files(in_seconds(piece if traces > 1 else piece.drop("trace"))))
        output.append("nodes", chosen.nodes)
        output.append("queues", chosen.queues)
        offered = chosen.load if jobs > 1 else None  # one job arrives over no time
        return {"gpu_hours": hours, "recipe": chosen.name, "load": offered, "gpus": chosen.gpus}
