"""What a synthetic trace is drawn from. Times are milliseconds; amounts are milli-units or bytes."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class Size:
    share: float
    replicas: int
    min_replicas: int
    requests: Mapping[str, int]


@dataclass(frozen=True, kw_only=True)
class JobKind:
    share: float
    queues: Mapping[str, float]
    sizes: tuple[Size, ...]
    median: int
    spread: float  # of the duration's logarithm
    longest: int
    priority: int
    preemptible: bool
    gpu_models: str | None


@dataclass(frozen=True, kw_only=True)
class Recipe:
    name: str
    about: str | None
    jobs: int
    load: float
    daily_swing: float  # 0 is an even rate; at 1 nothing arrives at midnight
    burst: float  # jobs that arrive together, on average
    kinds: tuple[JobKind, ...]
    gpus: float
    nodes: pl.DataFrame  # these two as their files hold them
    queues: pl.DataFrame
