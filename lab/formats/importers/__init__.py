"""Other systems' job logs. To add one, write a module with these three names and list it here."""

from pathlib import Path
from typing import Protocol

from lab.formats.draft import Draft, Sheet
from lab.formats.importers import helios


class Importer(Protocol):
    NAME: str

    def recognises(self, header: list[str]) -> bool: ...

    def read(self, raw: Sheet, path: Path, timezone: str) -> Draft: ...


IMPORTERS: tuple[Importer, ...] = (helios,)
