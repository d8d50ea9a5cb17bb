"""What the studies share. Their sentences take every figure from the runs, and `holds` guards every claim."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import lab
from lab.model.metrics import METRICS
from lab.report.page import charts, markdown
from lab.report.page.blocks import Figure, Key
from lab.report.page.figures import Figures
from lab.report.tables import metrics_table

HERE = Path(__file__).parent
SHARED = HERE.parents[1] / "shared"
VENUS = SHARED / "traces/helios/venus-2020-09"
POLICIES = ["strict", "fifo", "greedy", "easy", "sjf", "srtf", "las", "drf", "volcano", "kueue", "kueue-fair"]
VENUS_CREDIT = (
    "The jobs are those of SenseTime's cluster Venus in September 2020, from the "
    "[Helios traces](https://github.com/S-Lab-System-Group/HeliosData) (CC BY 4.0): Hu et al., *Characterization and "
    "Prediction of Deep Learning Workloads in Large-Scale GPU Datacenters*, SC 2021. The cluster has 135 nodes of 8 "
    "GPUs and 15 queues, and only GPUs bind. The log has no time limits, so each job's estimate is its true duration."
)


class Study:
    """A comparison, with its variants by name."""

    def __init__(self, trace: str | Path, policies: Any, names: list[str] | None = None, **flags: Any) -> None:
        with tempfile.TemporaryDirectory() as folder:  # why GPUs are idle is worked out for a report with charts
            self.summary = lab.compare(trace, policies, report=Path(folder, "report.html"), **flags).summary
        for variant, name in zip(self.summary["variants"], names or (), strict=False):
            variant["name"] = name
        self.variants = {each["name"]: each for each in self.summary["variants"]}
        self.figures = Figures(self.summary["variants"])

    def value(self, variant: str, metric: str = "wait_mean") -> float:
        return self.variants[variant]["metrics"][metric]

    def shown(self, variant: str, metric: str = "wait_mean") -> str:
        return METRICS[metric].shown(self.value(variant, metric))

    def ranked(self, metric: str = "wait_mean") -> list[str]:
        return sorted(self.variants, key=lambda name: self.value(name, metric))

    def idle(self, variant: str, cause: str) -> str:
        return f"{self.variants[variant]['idle_gpu_hours'][cause]:,.0f} GPU-hours"

    @property
    def table(self) -> str:
        return markdown.table(metrics_table(self.summary["variants"], ["wait_p99"]))


def holds(claim: bool, words: str) -> None:
    if not claim:
        raise SystemExit(f"It is no longer true that {words}; rewrite the study's findings.")


def picture(name: str, figure: Figure, keys: list[Key], title: str) -> str:
    (HERE / "pictures" / f"{name}.svg").write_text(charts.svg(figure, keys, title), encoding="utf-8")
    return f"![{title}](pictures/{name}.svg)"


def publish(script: str, page: Callable[[], Iterator[str]], needs: Path | None = None) -> None:
    path = Path(script).with_suffix(".md")
    if needs and not needs.is_dir():
        print(f"{path.name} is left as it is: it needs the public data in {needs}", file=sys.stderr)
        return
    data = ", from [public data](../docs/benchmarks.md#the-data) that is not in the repository" if needs else ""
    parts = [*page(), f"Rebuilt by `uv run python reports/{Path(script).name}`{data}."]
    path.write_text("\n\n".join(parts) + "\n", encoding="utf-8")
