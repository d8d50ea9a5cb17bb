"""From the sketches that break an invariant to its causes, each with its simplest sketch.

Sketches are first sorted by the version from which on they keep the invariant. Of each sort, the simplest is shrunk;
then the simplest that lacks something which the first one needs, since that may have another cause; and so on. Two
shrunk sketches have one cause if the same switches mend both. Where no version mends them, they have one cause if one
needs all that the other does.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from lab.commands.fuzz.needs import needs_of
from lab.commands.fuzz.shrink import complexity, shrink
from lab.commands.fuzz.versions import Flips, fewest, flipped, flips_between, later_versions
from lab.commands.fuzz.world import World
from lab.kernel.generator.genes import JobGene
from lab.kernel.generator.setup import Array, Genes, tables_of
from lab.model.policy import Policy

MOST_SORTS = 3
TRIES, TRIES_IF_MENDED = 4, 2  # for one sort
FEW_JOBS = 2  # beyond these, a second sketch of the same kind often shrinks further


@dataclass
class Cause:
    sketch: Genes
    number: int
    """Of the sketch that it was shrunk from."""
    count: float
    """Of the traces that seem to have this cause."""
    finding: int = 0
    flips: Flips = field(default_factory=dict)
    mended_in: Policy | None = None

    @property
    def needs(self) -> frozenset[str]:
        return needs_of(self.sketch)

    def is_like(self, other: "Cause") -> bool:
        return self.finding == other.finding and (self.needs <= other.needs or other.needs <= self.needs)

    def take_in(self, other: "Cause") -> None:
        self.count += other.count
        if complexity(other.sketch[None]) < complexity(self.sketch[None]):
            self.sketch, self.number, self.finding = other.sketch, other.number, other.finding


@dataclass(frozen=True)
class Sample:
    sketches: Genes
    numbers: Array
    weight: float
    """For how many traces each stands."""

    def sorted_by(self, labels: Array) -> Iterator[tuple[int, "Sample"]]:
        """The commonest label first."""
        kinds, counts = np.unique(labels, return_counts=True)
        for kind in kinds[np.argsort(-counts, kind="stable")].tolist():
            yield kind, Sample(self.sketches[labels == kind], self.numbers[labels == kind], self.weight)

    def shrunk(self, shrinker: Callable[[Genes], Genes], tries: int) -> Iterator[Cause]:
        left = np.argsort(complexity(self.sketches), kind="stable").tolist()
        for attempt in range(1, tries + 1):
            if left:
                sketch = shrinker(self.sketches[left[0]])
                needs, jobs = needs_of(sketch), tables_of(sketch)["jobs"][:, JobGene.PRESENT].sum()
                others = left[1:] if attempt < tries else []
                if attempt > 1 or jobs <= FEW_JOBS:
                    others = [row for row in others if not needs <= needs_of(self.sketches[row])]
                yield Cause(sketch, int(self.numbers[left[0]]), (len(left) - len(others)) * self.weight)
                left = others


@dataclass
class Inquest:
    """Into one invariant."""

    world: World
    policy: Policy
    invariant: str
    known: list[Cause] = field(default_factory=list)
    _firsts: dict[bytes, int] = field(default_factory=dict)

    @cached_property
    def _later(self) -> list[Policy]:
        return later_versions(self.policy)

    def causes(self, samples: Mapping[int, Sample]) -> list[Cause]:
        """There is a sample for each finding."""
        for finding, sample in samples.items():
            for first, sort in list(sample.sorted_by(self._first_to_keep_it(sample.sketches)))[:MOST_SORTS]:
                tries = TRIES_IF_MENDED if first < len(self._later) else TRIES
                for cause in sort.shrunk(partial(self._shrink, finding, first), tries):
                    cause.finding = finding
                    self._file(cause)
        return self.known

    def _shrink(self, finding: int, first: int, sketch: Genes) -> Genes:
        """If it slips to another sort, it is held to its own for as long as it can be."""
        shrunk = shrink(self.world, sketch, partial(self._fails, finding))
        if first == len(self._later) or self._first_for(shrunk) == first:
            return shrunk
        held = shrink(self.world, sketch, partial(self._fails_but_not_under, finding, self._later[first]))
        return shrink(self.world, held, partial(self._fails, finding))

    def _fails(self, finding: int, sketches: Genes) -> NDArray[np.bool_]:
        return np.asarray(self.world.trial(self.policy).findings(sketches, [self.invariant]) >> finding & 1 == 1)

    def _fails_but_not_under(self, finding: int, policy: Policy, sketches: Genes) -> NDArray[np.bool_]:
        does = self._fails(finding, sketches)
        if does.any():
            does[does] = self._keeps(policy, sketches[does])
        return does

    def _keeps(self, policy: Policy, sketches: Genes) -> NDArray[np.bool_]:
        return np.asarray(self.world.trial(policy).findings(sketches, [self.invariant]) == 0)

    def _first_to_keep_it(self, sketches: Genes) -> Array:
        """For each, the version from which on all do. Past the last if that does not."""
        firsts = np.full(len(sketches), len(self._later))
        for index in reversed(range(len(self._later))):
            rows = np.flatnonzero(firsts == index + 1)
            if len(rows):
                firsts[rows] -= self._keeps(self._later[index], sketches[rows])
        return firsts

    def _first_for(self, sketch: Genes) -> int:
        if sketch.tobytes() not in self._firsts:
            self._firsts[sketch.tobytes()] = int(self._first_to_keep_it(sketch[None])[0])
        return self._firsts[sketch.tobytes()]

    def _file(self, cause: Cause) -> None:
        def mends(flips: Flips) -> bool:
            return bool(self._keeps(flipped(self.policy, flips), cause.sketch[None])[0])

        first = self._first_for(cause.sketch)
        cause.mended_in = self._later[first] if first < len(self._later) else None
        for other in (each for each in self.known if each.mended_in is cause.mended_in):
            if mends(other.flips) if other.flips else other.is_like(cause):
                other.take_in(cause)
                return
        if cause.mended_in:
            news = flips_between([self.policy, *self._later][first], cause.mended_in)
            cause.flips = fewest(flips_between(self.policy, cause.mended_in), mends, news)
        self.known.append(cause)
