"""Stores what an import left out in its tables, so that a run on them warns as a run on the input would."""

import json
from collections.abc import Sequence

from pydantic import BaseModel, ValidationError

from lab.formats.documents import Place
from lab.formats.raw_trace import PassedOver
from lab.model.trace import Notes

OMITTED_KEY = "lab.omitted"


class _Entry(BaseModel):
    name: str
    hint: str
    looks_meant: bool
    kueue_reads_it: bool
    part_of: frozenset[str]
    counted: tuple[int, float] | None


class _Omitted(BaseModel):
    passed_over: list[_Entry]
    skipped: dict[str, int]


def omitted_text(passed_over: Sequence[PassedOver], notes: Notes) -> str | None:
    """Serialises the omissions that may matter. Skipped rows matter only if they are the majority."""
    counts = {each.name: (each.jobs, each.gpu_hours) for each in notes.unmodelled}
    entries = {
        (each.name, each.part_of): _Entry(
            name=each.name,
            hint=each.hint,
            looks_meant=each.looks_meant,
            kueue_reads_it=each.kueue_reads_it,
            part_of=each.part_of,
            counted=counts.get(each.name),
        )
        for each in passed_over
        if each.may_matter and (each.name in counts or not each.resources)
    }
    skipped = notes.skipped if "skipped-rows" in notes.caveats else {}
    omitted = _Omitted(passed_over=list(entries.values()), skipped=skipped)
    return json.dumps(omitted.model_dump(), default=sorted) if entries or skipped else None


def read_omitted(place: Place, notes: Notes) -> list[PassedOver]:
    try:
        omitted = _Omitted.model_validate(place.value)
    except ValidationError:
        raise place.error("this has changed since the lab wrote it; import the trace again") from None
    notes.add(Notes(skipped=omitted.skipped))
    return [PassedOver(**vars(each)) for each in omitted.passed_over]
