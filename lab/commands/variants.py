"""One trace under many policies, edits and seeds. The trace is read once, and the variants share all threads."""

import contextlib
import copy
import functools
import itertools
import math
import shlex
import threading
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path
from typing import TypeVar

from lab.commands.batches import MOST_SEED, check_whole, invariant_names, replay_all
from lab.commands.change.base import read_base
from lab.commands.flags import milliseconds
from lab.commands.harms import Explainer
from lab.commands.inputs import BatchRequest, ClusterLike, Inputs, Named, PolicyLike, listed
from lab.formats.clusters import read_cluster
from lab.formats.column_maps import AS_IT_IS, Reading
from lab.formats.files import bundled
from lab.formats.flags import Axis, Setting, parse_settings
from lab.formats.frames import Frames, TraceLike
from lab.formats.raw_trace import RawTrace
from lab.formats.recipes import names_a_recipe
from lab.model.errors import InputError, quoted
from lab.model.policy import Policy
from lab.replay.driver import Options, Replayed
from lab.replay.progress import ProgressListener

Digested = TypeVar("Digested")
Warmup = str | float | timedelta
MOST_SEEDS = 1000


@dataclass(kw_only=True)
class CommonOptions:
    """The options that `run`, `check`, `compare` and `sweep` all take."""

    cluster: Sequence[TraceLike] = ()
    settings: Sequence[str] = ()
    seed: int = 0
    threads: int | None = None
    timezone: str = "UTC"
    invariants: Sequence[str] = ()
    reading: Reading = AS_IT_IS
    accept: Sequence[str] = ()
    listener: ProgressListener = field(default_factory=ProgressListener)

    @property
    def named_invariants(self) -> Sequence[str]:
        """The invariants that were asked for by name, and not through `all`."""
        return invariant_names(each for each in self.invariants if each != "all")


@dataclass(kw_only=True)
class GridOptions(CommonOptions):
    """The further options that `compare` and `sweep` both take."""

    trace: Named | Frames
    policies: Sequence[PolicyLike]
    vary: Sequence[str]
    seeds: int
    warmup: Warmup
    force: bool

    def seed_range(self) -> range:
        check_whole("--seeds", self.seeds, 1, MOST_SEEDS)
        check_whole("--seed", self.seed, 0, MOST_SEED - self.seeds + 1)
        return range(self.seed, self.seed + self.seeds)

    @functools.cached_property
    def is_recipe(self) -> bool:
        """If TRACE is a recipe, the flags that say how to read a file are refused."""
        if not names_a_recipe(str(self.trace)):
            return False
        if self.reading.flags or self.timezone != "UTC":
            flag = self.reading.flags[0] if self.reading.flags else "--timezone"
            raise InputError(
                f"{flag}: this goes with a file of jobs, and {quoted(self.trace)} is a recipe; leave it out"
            )
        return True


@dataclass(frozen=True)
class Variant:
    policy: PolicyLike | None = None
    """None stands for the input's own policy."""
    varied: tuple[str, ...] = ()
    """Its own edits, which follow those that all variants have."""
    seed: int = 0
    is_base: bool = False
    """It runs on the files of `--against`."""


def grid(policies: Sequence[PolicyLike], axes: Sequence[Axis]) -> Iterator[Variant]:
    """Each policy with each combination of values. The last axis changes fastest."""
    for policy in [*policies] or (None,):
        for varied in itertools.product(*(axis.settings for axis in axes)):
            yield Variant(policy, varied)


def grid_size(policies: Sequence[PolicyLike], axes: Sequence[Axis]) -> int:
    return max(len(policies), 1) * math.prod(len(axis.values) for axis in axes)


def policy_files(policies: Sequence[PolicyLike]) -> list[Path]:
    return [Path(each) for each in policies if not isinstance(each, dict) and str(each) not in bundled("policies")]


def parse_warmup(written: Warmup | None) -> int:
    return milliseconds("--warmup", written or 0)


def drawing(recipe: str, seed: int) -> tuple[str, str]:
    """The command that writes the jobs of one seed, and the folder that it writes."""
    folder = f"{Path(recipe).stem}-{seed}"
    return shlex.join(["lab", "generate", recipe, "--seed", str(seed), "--out", folder]), folder


@dataclass(frozen=True)
class Prepared:
    """A variant whose policy has been read."""

    variant: Variant
    inputs: Inputs
    batches: Sequence[BatchRequest]

    @property
    def policies(self) -> list[Policy]:
        return [batch.policy for batch in self.batches]

    def with_seed(self, seed: int) -> "Prepared":
        return Prepared(
            replace(self.variant, seed=seed), self.inputs, [replace(each, seed=seed) for each in self.batches]
        )


class Experiment:
    """The inputs that all variants share: the trace, the cluster, the settings and the base."""

    def __init__(
        self,
        trace: TraceLike,
        cluster: ClusterLike = (),
        settings: str | Iterable[str] = (),
        against: ClusterLike = (),
        timezone: str = "UTC",
        reading: Reading = AS_IT_IS,
        accept: Collection[str] | None = None,
    ) -> None:
        clusters, bases = listed(cluster), listed(against)
        self.clusters = [str(each) for each in clusters]
        self.inputs = Inputs(trace, clusters, settings, timezone, reading, accept)
        self.base = read_base(bases, self.inputs.cluster) if bases else None
        if self.base:
            self.inputs.cluster = self.base.after_deletions(self.inputs.source.files)
        source = self.inputs.source
        if len(source.parts) == 1:  # an input of many parts is not held whole
            self.inputs.source = replace(source, parts=[replace(source.parts[0], read=_once(source.parts[0].read))])

    @property
    def files(self) -> list[Path]:
        return [*self.inputs.files, *(self.base.files if self.base else ())]

    def on(self, cluster: Sequence[Path], settings: Sequence[Setting]) -> "Experiment":
        """The same jobs with another `--cluster` and `--set`."""
        other, classes = copy.copy(self), self.inputs.cluster.priority_classes
        other.inputs = self.inputs.varied(replace(read_cluster(cluster), priority_classes=classes), settings)
        return other

    def inputs_of(self, variant: Variant) -> Inputs:
        settings, cluster = [*self.inputs.settings, *parse_settings(variant.varied)], self.inputs.cluster
        if variant.is_base and self.base:
            settings = [each for each in settings if self.base.keeps(each, variant.policy)]
            cluster = self.base.cluster
        return self.inputs.varied(cluster, settings)

    def prepare(self, variant: Variant) -> Prepared:
        with blaming(variant):
            inputs = self.inputs_of(variant)
            policy = self.policy_then(inputs, variant.policy) if variant.is_base else None
            batches = inputs.batches(variant.policy) if policy is None else inputs.batches_under(policy)
        return Prepared(variant, inputs, batches).with_seed(variant.seed)

    def policy_then(self, inputs: Inputs, chosen: PolicyLike | None) -> Policy | None:
        """The base's policy, if the base has its own."""
        choice = self.base.choice(chosen) if self.base else None
        return inputs.policy(inputs.beside_its_own(choice, 0)) if choice else None

    def flags(self, variant: Variant) -> list[str]:
        """The flags that repeat this variant in `lab run` or `lab explain`. They cannot express a base."""
        flags = [] if variant.policy is None else ["-p", str(variant.policy)]
        flags += [word for name in self.clusters for word in ("--cluster", name)]
        settings = [*(each.written for each in self.inputs.settings), *variant.varied]
        flags += [word for setting in settings for word in ("--set", setting)]
        flags += ["--seed", str(variant.seed)] if variant.seed else []
        flags += self.inputs.reading.flags
        return flags + ([] if self.inputs.timezone == "UTC" else ["--timezone", self.inputs.timezone])


def explainer(experiment: Experiment, variant: Variant, name: str | None = None) -> Explainer:
    """Builds `lab explain` commands. There is none for frames, a policy given as a mapping, or deleted objects."""

    def command(trace: int, job: str, at: float | None) -> str | None:
        if experiment.inputs.frames or experiment.inputs.cluster.deleted or isinstance(variant.policy, dict):
            return None
        source = experiment.inputs.source
        flags = [*([] if at is None else ["--at", f"{at:.15g}"]), *experiment.flags(variant)]
        if source.numbered:
            flags += ["--name", source.scenarios[trace].name if source.scenarios else str(trace)]
        where = name or source.name
        return shlex.join(["lab", "explain", *([*flags, "--", where, job] if job[:1] == "-" else [where, job, *flags])])

    return command


def replay_variants(
    prepared: Sequence[Prepared],
    options: Options,
    threads: int | None,
    digest: Callable[[BatchRequest, Replayed], Digested],
) -> Generator[tuple[Prepared, list[Digested]], None, None]:
    """Each variant in turn, with what `digest` made of its batches. Only those that are running are held."""
    batches = [batch for each in prepared for batch in each.batches]
    items = replay_all(batches, replace(options, with_events=False), threads, digest)
    with contextlib.closing(items):
        for each in prepared:
            with blaming(each.variant):
                digested: list[Digested] = list(itertools.islice(items, len(each.batches)))  # type: ignore[arg-type]
            yield each, digested


@contextlib.contextmanager
def blaming(variant: Variant) -> Iterator[None]:
    """Rewords errors to name `--vary`, since the readers attribute every edit to `--set`."""
    try:
        yield
    except InputError as error:
        message = str(error)
        for setting in variant.varied:
            message = message.replace(f"--set {quoted(setting)}", f"--vary {quoted(setting)}")
        raise InputError(message) from None


def _once(read: Callable[[], RawTrace]) -> Callable[[], RawTrace]:
    lock, cached = threading.Lock(), functools.cache(read)

    def shared() -> RawTrace:
        with lock:
            return cached()

    return shared
