"""The flags that say how the files of a trace are read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

MapLike = str | Sequence[str] | Mapping[str, str]


@dataclass(frozen=True)
class Reading:
    map: MapLike = ()
    skip_bad_rows: bool = False
    format: str | None = None
    """None tells it from the content."""
    timezone: str = "UTC"

    @property
    def flags(self) -> list[str]:
        """`--map` and `--skip-bad-rows`, as words of a command."""
        if isinstance(self.map, Mapping):
            pairs = [f"{name}={column}" for name, column in self.map.items()]
        else:
            pairs = [self.map] if isinstance(self.map, str) else list(self.map or ())
        return [word for pair in pairs for word in ("--map", pair)] + ["--skip-bad-rows"] * self.skip_bad_rows


AS_IT_IS = Reading()
