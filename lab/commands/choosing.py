"""`--name`: one of an input's scenarios or traces."""

import polars as pl

from lab.commands.inputs import Inputs
from lab.formats.counts import expand
from lab.model import limits
from lab.model.errors import InputError, quoted, suggestion


def choose_trace(inputs: Inputs, name: str | None, job: str | None = None) -> int:
    """Picks the only trace, or the one that is named, or the only scenario that has the job."""
    source = inputs.source
    ids = pl.concat([part.ids for part in source.parts])
    names = {number: each.name for number, each in source.scenarios.items()}
    if name is not None:
        found = [number for number, each in names.items() if each == name]
        found = found or ids.filter(ids.cast(pl.String) == name).to_list()
    elif len(ids) > 1 and names:
        jobs = expand(source.parts[0].read().jobs, "job", limits.COUNTED_JOBS).frame
        found = jobs.filter(pl.col("job").cast(pl.String) == job)["trace"].unique().to_list()
    else:
        found = ids.head(2).to_list()
    if len(found) == 1:
        return int(found[0])
    known = list(names.values()) or ids.head(21).cast(pl.String).to_list()
    what = "scenario" if names else "trace"
    if name is None:
        raise InputError(f"{source.name}: this has {len(ids):,} {what}s; add --name and {suggestion('', known)}")
    if found:
        raise InputError(f"--name: {len(found)} scenarios are called {quoted(name)}; give its number, like {found[0]}")
    raise InputError(f"--name: {source.name} has no {what} {quoted(name)}; {suggestion(name, known)}")
