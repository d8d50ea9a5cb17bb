"""What `--set resource_quotas.NAMESPACE/NAME.KEY=AMOUNT` does. It edits the first version of the object."""

import json
from dataclasses import replace

import polars as pl

from lab.formats.flags import Setting
from lab.formats.kubernetes.namespaces import hard_amount, manifest_of
from lab.formats.raw_trace import SourceTable
from lab.model.errors import quoted, suggestion
from lab.model.kueue import table
from lab.model.namespaces import RESOURCE_QUOTA, ResourceQuota
from lab.model.resource_quotas import resource_counted_by


def with_hard_amount(objects: SourceTable, setting: Setting) -> SourceTable:
    is_quota = pl.col("kind") == RESOURCE_QUOTA
    names = objects.frame.filter(is_quota)["name"].unique(maintain_order=True).to_list()
    # A name and a key may both contain dots.
    name = max((each for each in names if setting.path.startswith(f"{each}.")), key=len, default=None)
    if name is None:
        written = setting.path.partition(".")[0]
        raise setting.error(f"there is no ResourceQuota {quoted(written)}; {suggestion(written, names)}")
    is_first = is_quota & (pl.col("name") == name) & pl.struct("trace", "kind", "name").is_first_distinct()
    edited = {
        spec: _edited(table.from_text(RESOURCE_QUOTA, spec), setting.path.removeprefix(f"{name}."), setting)
        for spec in objects.frame.filter(is_first)["spec"].unique()
    }
    cells = {
        "spec": {spec: table.as_text(RESOURCE_QUOTA, each) for spec, each in edited.items()},
        "manifest": {spec: json.dumps(manifest_of(RESOURCE_QUOTA, name, each)) for spec, each in edited.items()},
    }
    return objects.with_columns(
        **{key: pl.when(is_first).then(pl.col("spec").replace(own)).otherwise(key) for key, own in cells.items()}
    )


def _edited(quota: ResourceQuota, key: str, setting: Setting) -> ResourceQuota:
    if not resource_counted_by(key):
        raise setting.error(f"{quoted(key)} counts nothing of a pod; write a key like requests.nvidia.com/gpu or pods")
    if setting.value is None:
        return replace(quota, hard={each: amount for each, amount in quota.hard.items() if each != key})
    try:
        return replace(quota, hard={**quota.hard, key: hard_amount(key, setting.value)})
    except ValueError as error:
        raise setting.error(str(error)) from None
