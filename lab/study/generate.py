"""`lab generate`: a synthetic trace from a recipe."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from lab.formats.output import output_folder
from lab.formats.recipes import LEAST_LOAD, MOST_LOAD, as_in_files, find_recipe, read_recipe
from lab.formats.sources import tables_in
from lab.model import limits
from lab.model.errors import InputError, quoted
from lab.model.trace import gpu_hours
from lab.model.units import SECOND
from lab.study.batches import MOST_SEED, check_whole
from lab.study.inputs import Named
from lab.workloads.synthetic import draw

DEFAULT_RECIPE = "research"
_TIMES = ("submit", "duration", "estimate")


def generate(
    recipe: Named = DEFAULT_RECIPE,
    *,
    out: Named,
    jobs: int | None = None,
    traces: int = 1,
    load: float | None = None,
    seed: int = 0,
    force: bool = False,
) -> dict[str, Any]:
    """Writes a trace folder, and returns what `--format json` prints. `jobs` is for each trace."""
    chosen = read_recipe(find_recipe(recipe if isinstance(recipe, str) else Path(recipe)))
    chosen = replace(chosen, jobs=chosen.jobs if jobs is None else jobs, load=chosen.load if load is None else load)
    check_whole("--jobs", chosen.jobs, 1, limits.JOBS)
    check_whole("--traces", traces, 1, limits.GENERATED_JOBS // chosen.jobs)
    check_whole("--seed", seed, 0, MOST_SEED)
    if not LEAST_LOAD <= chosen.load <= MOST_LOAD:
        raise InputError(f"--load: {quoted(load)} is out of range; write a number from {LEAST_LOAD} to {MOST_LOAD}")
    hours = 0.0
    with output_folder(Path(out), force) as output:
        for kind, path in tables_in(Path(out)).items():
            if kind not in ("jobs", "nodes", "queues"):
                raise InputError(f"--out: {path} would become part of the new trace; remove it, or name another folder")
        for piece in draw(chosen, traces, seed):
            hours += float(piece.select(gpu_hours()).to_numpy().sum())
            piece = piece.with_columns(**{name: piece[name].to_numpy() / SECOND for name in _TIMES})
            output.append("jobs", as_in_files(piece if traces > 1 else piece.drop("trace")))
        output.append("nodes", chosen.nodes)
        output.append("queues", chosen.queues)
    figures = {"traces": traces, "jobs": traces * chosen.jobs, "gpu_hours": hours, "skipped": {}}
    return figures | {"recipe": chosen.name, "load": chosen.load, "gpus": chosen.gpus, "seed": seed, "out": str(out)}
