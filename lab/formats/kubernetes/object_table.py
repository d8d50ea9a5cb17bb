"""The table `objects`: Kueue's manifests as JSON, each with the time from which it applies."""

from dataclasses import replace

import polars as pl

from lab.formats import raw_trace
from lab.formats.documents import Place, parse_json
from lab.formats.kubernetes.kinds import take_inventory
from lab.formats.kubernetes.manifests import manifests_in
from lab.formats.raw_trace import PassedOver, Row, SourceTable
from lab.model.errors import quoted
from lab.model.kueue.table import KINDS

_CELLS = dict.fromkeys(("cell", "manifest", "kind", "name", "parent", "spec"), pl.String)


def read_objects(table: SourceTable, passed_over: list[PassedOver]) -> SourceTable:
    """A manifest that many traces have is read once."""
    table.refuse(pl.col("manifest").is_null(), "manifest", "this is empty; write an object as JSON")
    rows: list[Row] = []
    distinct = table.frame.group_by("manifest", maintain_order=True).agg(pl.col("origin").first(), "trace")
    for text, origin, traces in distinct.iter_rows():
        scope = None if None in traces else frozenset(traces)
        place = parse_json(text, table.locate(origin, "manifest"))
        rows += [cells | {"cell": text} for cells in _objects_in(place, scope, passed_over)]
    frame = table.frame.select("trace", "origin", "at", cell="manifest")
    frame = frame.join(raw_trace.frame_of(rows, _CELLS), "cell", maintain_order="left_right").drop("cell")
    # Timestamps before the first submit all become 0, and `origin` then keeps their order.
    frame = frame.sort("at", maintain_order=True)
    return SourceTable(
        frame.drop("origin").with_row_index("origin"),
        lambda row, column: table.locate(frame["origin"][row], "at" if column == "at" else "manifest"),
    )


def from_the_start(objects: SourceTable) -> SourceTable:
    """An object that first appears at 0 is there from the start."""
    is_first = (pl.col("at") == 0) & pl.struct("trace", "kind", "name").is_first_distinct()
    return objects.with_columns(at=pl.when(~is_first).then("at")) if objects.frame.height else objects


def _objects_in(place: Place, traces: frozenset[int] | None, passed_over: list[PassedOver]) -> list[Row]:
    manifests = list(manifests_in([place]))
    found = take_inventory(each for each in manifests if each.kind in KINDS)
    for other in (*(each for each in manifests if each.kind not in KINDS), *found.unknown):
        passed_over.append(PassedOver(f"{quoted(other.kind)} in the table objects", traces=traces))
    for each in found.objects:
        queues = frozenset([each.queue]) if each.queue else None
        passed_over += [
            replace(one.passed_over, traces=traces, queues=queues, part_of=frozenset([each.part_of]))
            for one in each.manifest.body.omissions
        ]
    return [each.cells for each in found.objects]
