"""`--cluster`: nodes and queues from other files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from lab.formats.draft import Draft, PassedOver, Sheet
from lab.formats.scenarios import read_scenarios
from lab.formats.sources import SCENARIO_SUFFIXES, find, read_cluster_tables
from lab.model.errors import InputError
from lab.model.scenario import PolicyChoice


@dataclass(frozen=True)
class Cluster:
    """The files add up. A table that none of them fills is None."""

    nodes: Sheet | None
    queues: Sheet | None
    changes: Sheet | None
    policy: PolicyChoice | None
    files: Sequence[Path]
    passed_over: Sequence[PassedOver]
    warnings: Sequence[str]

    @property
    def rows(self) -> int:
        """What each trace gains. Nodes are shared between the traces, unless changes touch them."""
        rows = sum(sheet.frame.height for sheet in (self.queues, self.changes) if sheet)
        return rows + (int(self.nodes.frame["count"].fill_null(1).sum()) if self.nodes and self.changes else 0)

    def supply(self, written: Draft) -> Draft:
        return replace(
            written,
            nodes=self.nodes or written.nodes,
            queues=self.queues or written.queues,
            changes=_joined([written.changes, self.changes]) or written.changes,
            passed_over=[*written.passed_over, *self.passed_over],
        )


def read_cluster(names: Sequence[str | Path]) -> Cluster:
    drafts, files, warnings, policy = [], [], [], None
    for path in map(find, names):
        if path.suffix.lower() in SCENARIO_SUFFIXES and not path.is_dir():
            scenarios, written = read_scenarios(path)
            if len(scenarios) > 1 and any(
                sheet.frame["trace"].n_unique() > 1 for sheet in (written.nodes, written.queues)
            ):
                raise InputError(f"{path}: --cluster takes one cluster, and this file has {len(scenarios)} scenarios")
            if written.jobs.frame.height or any(scenario.expectations for scenario in scenarios):
                warnings.append(
                    f"{path}: --cluster takes its nodes and queues; its jobs, changes and expectations are left out"
                )
                written = Draft(
                    written.ids, nodes=written.nodes, queues=written.queues, passed_over=written.passed_over
                )
            policy = scenarios[0].policy or policy
            files.append(path)
        else:
            written, tables = read_cluster_tables(path)
            files += tables
        if not any(sheet.frame.height for sheet in (written.nodes, written.queues, written.changes)):
            raise InputError(
                f"{path}: --cluster found no nodes or queues here; give a scenario with `nodes` or `queues`, or tables "
                "named like nodes.csv and queues.parquet"
            )
        drafts.append(written)
    nodes, queues, changes = (
        _joined([getattr(each, table).with_columns(trace=pl.lit(None, pl.Int64)) for each in drafts])
        for table in ("nodes", "queues", "changes")
    )
    passed_over = [replace(each, traces=None) for written in drafts for each in written.passed_over]
    return Cluster(nodes, queues, changes, policy, files, passed_over, warnings)


def _joined(sheets: Sequence[Sheet | None]) -> Sheet | None:
    filled = [sheet for sheet in sheets if sheet and sheet.frame.height]
    return Sheet.joined(filled) if filled else None
