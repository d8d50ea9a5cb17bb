"""`lab generate`: a synthetic trace from a recipe, or like another trace."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from lab.commands.batches import MOST_SEED, check_whole
from lab.commands.inputs import ClusterLike, Inputs, Named, listed
from lab.commands.lookalike import Lookalike
from lab.formats.frames import TraceLike
from lab.formats.output import Output, output_folder
from lab.formats.output_kinds import Kind
from lab.formats.reading import MapLike, Reading
from lab.formats.recipes import LEAST_LOAD, MOST_LOAD, as_in_files, find_recipe, read_recipe
from lab.formats.trace_writer import in_seconds
from lab.model import limits
from lab.model.errors import InputError, quoted
from lab.model.trace import gpu_hours
from lab.workloads.synthetic import draw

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
    check_whole("--seed", seed, 0, MOST_SEED)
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
