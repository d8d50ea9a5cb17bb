"""Other systems' job logs. To add one, write a module with the three names of `Importer`, and list it here."""

from collections.abc import Sequence
from typing import Protocol

from lab.formats.column_maps import Reading
from lab.formats.importers import acme, helios, mapped, philly, swf
from lab.formats.importers.alibaba import dlrm, openb, pai, spot
from lab.formats.importers.slurm import as_json, parsable, supercloud
from lab.formats.raw_trace import RawTrace
from lab.formats.sniff import FileHead


class Importer(Protocol):
    NAME: str

    def recognises(self, file: FileHead) -> bool: ...

    def read_files(self, files: Sequence[FileHead], how: Reading) -> RawTrace: ...


_ALL: tuple[Importer, ...] = (helios, acme, philly, pai, openb, dlrm, spot, supercloud, as_json, parsable, swf, mapped)
IMPORTERS = {each.NAME: each for each in _ALL} | {openb.PACKING: openb}
"""The first that recognises a file reads it."""
