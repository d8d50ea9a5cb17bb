"""`lab show` and `lab list`: what a trace, a policy or a recipe holds, and what is bundled."""

import contextlib
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from lab.commands.contents import describe
from lab.commands.flags import assignments
from lab.commands.inputs import ClusterLike, Inputs, PolicyLike, listed
from lab.formats.column_maps import MapLike, Reading
from lab.formats.documents import read_documents
from lab.formats.files import bundled, exists, read_text
from lab.formats.flags import parse_settings
from lab.formats.frames import Frames, TraceLike, opened
from lab.formats.python_policies import is_python
from lab.formats.recipes import RECIPES, is_recipe, read_recipe
from lab.model.errors import InputError, nearest, quoted
from lab.model.policy import PLACEMENTS, Policy, Speedup
from lab.schedulers.policies import UnknownPolicyError, is_policy, named_choice, read_policy, unknown_version

_FOLDERS = {"policies": "policies", "traces": "traces", "recipes": RECIPES}
_LINE = 80
_SHOWN_PODS = (1, 2, 4, 8, 16, 32, 64, 128)
_SPEEDUPS = {
    "linear": "Twice the pods, twice the speed. The default, and it flatters elastic jobs.",
    "{serial: 0.05}": "Amdahl's law: this share of the work is no faster on more pods.",
    "{table: {1: 1, 8: 5}}": "Measured speeds by pods: straight between two points, and flat after the last.",
}


def list() -> dict[str, dict[str, str]]:
    """The names of the bundled policies, placements, speed-ups, traces and recipes, each with a line about it."""
    found = {
        kind: {name: _about(kind, path) for name, path in bundled(folder).items()} for kind, folder in _FOLDERS.items()
    }
    return {"policies": found.pop("policies"), "placements": dict(PLACEMENTS), "speedups": dict(_SPEEDUPS), **found}


def _about(kind: str, path: Path) -> str:
    """A scenario tells its whole story there, and the name stands for it."""
    if is_python(path):
        return read_policy(named_choice(path)).about or ""
    about: str = read_documents(path)[0].value["about"]
    return textwrap.shorten(about, _LINE, placeholder=" ...") if kind == "traces" else about


def show(
    name: TraceLike,
    policy: PolicyLike | None = None,
    *,
    cluster: ClusterLike = (),
    set: str | Iterable[str] = (),
    timezone: str = "UTC",
    map: MapLike = (),
    skip_bad_rows: bool = False,
) -> dict[str, Any]:
    """What `lab show --format json` prints."""
    if isinstance(name := opened(name), Frames):
        return _of_trace(name, Inputs(name, cluster, set, timezone, Reading(map, skip_bad_rows)), policy)
    path = _find(str(name))
    if is_policy(path) or is_recipe(path):
        edits = parse_settings(assignments("--set", set))
        for_traces = {
            "-p": policy is not None,
            "--cluster": listed(cluster),
            "--timezone": timezone != "UTC",
            "--map": map,
            "--skip-bad-rows": skip_bad_rows,
            **{each.where: each.section != "policy" or not is_policy(path) for each in edits},
        }
        if flag := next((flag for flag, is_given in for_traces.items() if is_given), None):
            raise InputError(f"{flag}: this goes with a trace, and {quoted(name)} is none; leave it out")
    if is_policy(path):
        shown = read_policy(named_choice(path), edits)
        more = shown.config.describe() | _of_speedup(shown.speedup)
        return {"kind": "policy", **shown.as_written(), **more, "text": read_text(path)}
    if is_recipe(path):
        recipe = read_recipe(path)
        return {"kind": "recipe", "name": recipe.name, "about": recipe.about, "text": read_text(path)}
    return _of_trace(name, Inputs(path, cluster, set, timezone, Reading(map, skip_bad_rows)), policy)


def _of_trace(name: str | Path | Frames, inputs: Inputs, policy: PolicyLike | None) -> dict[str, Any]:
    seen_by = _policy_for(inputs, policy)
    traces = (inputs.load(part, seen_by) for part in inputs.source.parts)
    return {"kind": "trace", "name": str(name), **describe(inputs, traces, seen_by)}


def _policy_for(inputs: Inputs, chosen: PolicyLike | None) -> Policy | None:
    """A trace can be shown even if the lab does not have its policy."""
    if chosen is not None:
        return inputs.policy(inputs.choice(chosen, 0))
    with contextlib.suppress(UnknownPolicyError):
        return inputs.own_policy(0)
    return None


def _of_speedup(speedup: Speedup) -> dict[str, Any]:
    """Some points of a curve that is not straight."""
    if speedup.is_linear:
        return {}
    speeds = speedup.speeds(_SHOWN_PODS[-1])
    return {"speeds": {str(pods): float(speeds[pods]) for pods in _SHOWN_PODS}}


def _find(name: str) -> Path:
    known = {each: path for folder in _FOLDERS.values() for each, path in bundled(folder).items()}
    if name == "-" or (name and exists(Path(name))):
        return Path(name)
    if name not in known:
        like = nearest(name, known)
        mend = f"did you mean {quoted(like)}?" if like else "`lab list` shows what is bundled"
        raise InputError(f"{name}: there is no such file, folder or bundled name; {unknown_version(name) or mend}")
    return known[name]
