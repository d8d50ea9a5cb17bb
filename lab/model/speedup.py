"""How much faster an elastic job runs on more pods."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Speedup:
    """How speed grows with pods. It is linear unless one of the fields is set."""

    serial: float = 0.0
    """Amdahl's: the share of the work that more pods do not speed up."""
    table: tuple[tuple[int, float], ...] = ()
    """Pods and their speed, both rising. Between two the curve is straight, and after the last it is flat."""

    @property
    def is_linear(self) -> bool:
        return not (self.serial or self.table)

    def speeds(self, most: int) -> NDArray[np.float64]:
        """The speed on each number of pods from 0 to `most`."""
        pods = np.arange(most + 1, dtype=np.float64)
        if self.table:
            points = np.array([(0, 0.0), *self.table])
            return np.asarray(np.interp(pods, points[:, 0], points[:, 1]))
        return pods / np.maximum(1 + self.serial * (pods - 1), 1)
