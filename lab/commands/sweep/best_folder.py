"""Guards a sweep's `best/` folder. Users edit its files, and an edited file is never overwritten."""

import contextlib
import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from lab.model.errors import InputError

BEST = "best"
CLUSTER, POLICY, MANIFESTS = FILES = ("cluster.yaml", "policy.yaml", "manifests.yaml")
_MOMENT = 0.005  # seconds


@dataclass(frozen=True)
class BestFolder:
    out: Path
    written: set[str]
    """The digests of what sweeps have written there, if the journal has them."""

    def refuse_edited(self, coming: Collection[str] = ()) -> None:
        """Refuses to replace an edited file, unless the same content is `coming`."""
        for path in self._files:
            if _digest(path.read_bytes()) not in {*self.written, *coming} and not self._looks_untouched(path):
                raise InputError(
                    f"--out: {path} has changed since a sweep wrote it, and even --force does not replace your edits; "
                    "move it away, or name another folder"
                )

    def make_way_for(self, texts: Mapping[str, str]) -> set[str]:
        """Returns the digests to record: of the new files and the old, since a killed sweep may leave either."""
        coming = {_digest(text.encode()) for text in texts.values()}
        self.refuse_edited(coming)
        return coming | {_digest(path.read_bytes()) for path in self._files}

    def remove_all_but(self, names: Collection[str]) -> None:
        """Removes an earlier sweep's files, which could be mistaken for this sweep's."""
        with contextlib.suppress(OSError):
            for path in self._files:
                if path.name not in names:
                    path.unlink()
            (self.out / BEST).rmdir()

    @property
    def _files(self) -> list[Path]:
        return [path for name in FILES if (path := self.out / BEST / name).is_file()]

    def _looks_untouched(self, path: Path) -> bool:
        """Without digests, the times tell: a sweep writes its summary, draws its reports, and then writes `best/`.

        In a copy or a checkout all times are alike, and so prove nothing.
        """
        with contextlib.suppress(OSError):
            summary, report = ((self.out / name).stat().st_mtime for name in ("summary.json", "report.md"))
            return not self.written and 0 <= path.stat().st_mtime - report < _MOMENT < report - summary
        return False


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
