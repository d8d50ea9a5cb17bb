"""The namespaces of a scenario, with their LimitRanges and ResourceQuotas."""

import json
import shlex
from collections.abc import Iterator

from lab.formats.kubernetes.namespaces import manifest_of
from lab.formats.kubernetes.writers import values
from lab.formats.kubernetes.writers.plan import Plan, as_manifest
from lab.formats.kubernetes.writers.values import Body
from lab.model.job_namespaces import namespace_of
from lab.model.kueue.objects import LOCAL_QUEUE
from lab.model.kueue.table import from_text
from lab.model.namespaces import DEFAULT_NAMESPACE, NAMESPACE, NAMESPACE_KINDS, Namespace
from lab.model.trace import Trace


def set_up_namespaces(plan: Plan, trace: Trace) -> None:
    """A namespace that is only named is created by the steps, so that the manifests declare no more than the input."""
    objects = [row for row in trace.objects.iter_rows(named=True) if row["kind"] in (*NAMESPACE_KINDS, LOCAL_QUEUE)]
    named = {row["name"].partition("/")[0] for row in objects}
    named.update(trace.jobs.select(namespace_of(trace.jobs)).to_series().unique())
    for namespace in sorted(named - {DEFAULT_NAMESPACE}):
        body = manifest_of(NAMESPACE, values.real(values.namespace_name(namespace)), Namespace())
        plan.run(None, f"say {shlex.quote(json.dumps(body))} | kubectl apply -f -")
    if bodies := [body for at, body in _objects(trace) if at is None]:
        plan.apply(None, *bodies)
        plan.objects += bodies


def namespace_edits(trace: Trace) -> Iterator[tuple[int, list[Body]]]:
    return ((at, [body]) for at, body in _objects(trace) if at is not None)


def _objects(trace: Trace) -> Iterator[tuple[int | None, Body]]:
    for at, kind, name, spec in trace.objects.select("at", "kind", "name", "spec").iter_rows():
        if kind in NAMESPACE_KINDS:
            yield at, as_manifest(manifest_of(kind, name, from_text(kind, spec)))
