"""`--against`: the sketches on which two policies run different pods, by the switch that makes the difference."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from lab.commands.fuzz.causes import TRIES, Cause, Sample
from lab.commands.fuzz.shrink import Test, shrink
from lab.commands.fuzz.versions import Flips, fewest, flipped, flips_between
from lab.commands.fuzz.world import World
from lab.kernel.generator.setup import Array, Genes
from lab.model.policy import Policy

MOST_DIFFERENCES = 12


@dataclass(frozen=True)
class Comparison:
    world: World
    policy: Policy
    base: Policy

    def differ(self, sketches: Array, base: Policy | None = None) -> NDArray[np.bool_]:
        one, other = (self.world.trial(each).decisions(sketches) for each in (self.policy, base or self.base))
        return np.asarray(one != other)

    def causes(self, sample: Sample) -> list[Cause]:
        """A cause's flips take the base to the policy's decisions. It has none if no switches do."""
        flips, known = flips_between(self.base, self.policy), list[Cause]()
        singles = [{name: value} for name, value in flips.items()]
        labels = np.full(len(sample.numbers), len(singles))
        for label, flip in enumerate(singles):
            rows = np.flatnonzero(labels == len(singles))
            if len(rows):
                labels[rows[~self.differ(sample.sketches[rows], flipped(self.base, flip))]] = label
        for label, sort in list(sample.sorted_by(labels))[:MOST_DIFFERENCES]:
            test, tries = (self._is_down_to(singles[label]), 1) if label < len(singles) else (self.differ, TRIES)
            for cause in sort.shrunk(partial(shrink, self.world, test=test), tries):
                cause.flips = (
                    singles[label] if label < len(singles) else fewest(flips, partial(self._explains, cause.sketch))
                )
                alike = (each for each in known if each.flips == cause.flips and (cause.flips or each.is_like(cause)))
                if other := next(alike, None):
                    other.take_in(cause)
                else:
                    known.append(cause)
        return known

    def _explains(self, sketch: Genes, flips: Flips) -> bool:
        return bool(self._is_down_to(flips)(sketch[None])[0])

    def _is_down_to(self, flips: Flips) -> Test:
        def test(sketches: Genes) -> NDArray[np.bool_]:
            own, base, changed = (
                self.world.trial(each).decisions(sketches)
                for each in (self.policy, self.base, flipped(self.base, flips))
            )
            return np.asarray((own != base) & (own == changed))

        return test
