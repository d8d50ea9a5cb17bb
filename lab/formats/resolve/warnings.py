"""Warns of what is legal, but probably not meant."""

import difflib

import polars as pl

from lab.formats.raw_trace import RawTrace, SourceTable
from lab.model.caveats import unread
from lab.model.errors import nearest, quoted
from lab.model.trace import QUOTAS, RESOURCE, Trace, amount
from lab.model.units import CPU, GPU, MEMORY, PODS, format_amount, short_name

_MOST_WARNINGS = 5
_LIKENESS = 0.82
_SHORT_FOR = {"mem": MEMORY, "ram": MEMORY, "cores": CPU}


def warn_of_missing_resources(trace: Trace, written: RawTrace) -> None:
    offered = [each for each in trace.resources if trace.nodes[RESOURCE + each].max() or each == PODS]
    asked = [each for each in trace.resources if each not in offered and trace.jobs[RESOURCE + each].max()]
    for resource in (each for each in trace.resources if each not in offered):
        like = nearest(resource, [name for each in offered or asked for name in (each, short_name(each))])
        hint = f"; did you mean {quoted(like)}?" if like else ""
        if resource in asked and trace.nodes.height:
            trace.notes.warnings.append(f"jobs ask for {quoted(short_name(resource))}, which no node has{hint}")
            _note_misspelt(trace, written.jobs, "the request for", resource, offered)
        elif resource in asked and resource not in (CPU, GPU, MEMORY):
            _note_misspelt(trace, written.jobs, "the request for", resource, [CPU, GPU, MEMORY])
        # Volcano copies the nodes' `hugepages-2Mi: 0` into the quotas of its root queue.
        elif resource not in (*asked, CPU, GPU, MEMORY) and not resource.startswith("hugepages-"):
            states = trace.queue_states
            if any(states[f"{quota}:{resource}"].is_not_null().any() for quota in QUOTAS):
                trace.notes.warnings.append(f"a quota names {quoted(resource)}, which no job and no node has{hint}")
                _note_misspelt(trace, written.queues, "the quota of", resource, [*offered, *asked])


def _note_misspelt(trace: Trace, sheet: SourceTable, what: str, resource: str, known: list[str]) -> None:
    """Stricter than a hint has to be: `amd.com/gpu` is no slip of the pen."""
    spellings = {name.lower(): name for each in known if each != resource for name in (each, short_name(each))}
    word = _SHORT_FOR.get(resource.lower(), resource.lower())
    for like in difflib.get_close_matches(word[:200], spellings, 1, _LIKENESS):
        hint = f", since nothing else has that resource; did you mean {quoted(spellings[like])}?"
        trace.notes.add_caveat(unread(f"{what} {quoted(resource)}", hint, _first_naming(sheet, resource)))


def _first_naming(sheet: SourceTable, resource: str) -> str | None:
    columns = (each for each in sheet.frame.columns if each.partition(":")[2] == resource)
    cells = ((origin, each) for each in columns for origin in sheet.frame.drop_nulls(each)["origin"].head(1))
    return next((sheet.locate(*cell) for cell in cells), None)


def warn_of_alike_queues(trace: Trace) -> None:
    """Names that differ only in capitals, accents' encoding or a last point were meant as one, more likely than not."""
    names = trace.queues["name"].unique(maintain_order=True)
    if len(names) > 1:
        folded = names.str.normalize("NFKC").str.to_lowercase().str.strip_chars(". ")
        if len(alike := names.filter(folded.is_duplicated())):
            listed = ", ".join(map(ascii, alike.head(6).str.head(80)))
            trace.notes.warnings.append(f"these queues are spelt almost alike, and are kept apart: {listed}")


def warn_of_quotas(trace: Trace) -> None:
    states = trace.queue_states
    for resource in trace.resources:
        guarantee, capability = f"guarantee:{resource}", f"capability:{resource}"
        if states[guarantee].null_count() == states.height:
            continue
        above = states.filter(pl.col(guarantee) > pl.col(capability)).select("name", guarantee, capability)
        for name, promised, most in above.unique(maintain_order=True).head(_MOST_WARNINGS).rows():
            trace.notes.warnings.append(
                f"queue {quoted(name)} is guaranteed {format_amount(promised, resource)} {short_name(resource)}, "
                f"above its capability of {format_amount(most, resource)}"
            )
        for promised, total in _above_the_cluster(trace, resource).head(_MOST_WARNINGS).rows():
            trace.notes.warnings.append(
                f"the queues are guaranteed {format_amount(int(promised), resource)} {short_name(resource)} in all, "
                f"and the cluster has {format_amount(total, resource)}"
            )


def _above_the_cluster(trace: Trace, resource: str) -> pl.DataFrame:
    tops = trace.queues.filter(pl.col("parent").is_null())
    promised = tops.group_by("trace").agg(promised=pl.col(f"guarantee:{resource}").cast(pl.Float64).sum()).sort("trace")
    totals = trace.nodes.filter("from_start").group_by("trace").agg(total=amount(resource).sum())
    is_shared = totals["trace"].null_count() > 0
    both = promised.join(totals, how="cross") if is_shared else promised.join(totals, "trace", maintain_order="left")
    return both.filter(pl.col("promised") > pl.col("total")).select("promised", "total").unique(maintain_order=True)
