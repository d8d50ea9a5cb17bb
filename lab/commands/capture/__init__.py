"""`lab capture`: a live cluster as a trace, read through the user's own kubectl."""

import contextlib
from datetime import timedelta
from pathlib import Path
from typing import Any

from lab.commands.capture.reading import ClusterReader
from lab.commands.capture.watching import Watch, cluster_of
from lab.commands.flags import milliseconds
from lab.commands.inputs import Named
from lab.formats.capture.files import history_at, snapshot_in
from lab.formats.capture.kubectl import Kubectl
from lab.formats.kubernetes.captures import OF_HISTORY, OF_SNAPSHOT
from lab.model.errors import InputError, quoted, suggestion
from lab.model.units import SECOND
from lab.replay.progress import ProgressListener

KUBERNETES = "kubernetes"
Duration = str | float | timedelta


def capture(
    out: Named,
    *,
    from_: str = KUBERNETES,
    context: str | None = None,
    watch: bool = False,
    duration: Duration | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """What `lab capture --format json` prints. A watch returns after its `duration`, or at Ctrl-C."""
    return execute(out, from_, context, watch, duration, force, ProgressListener())


def execute(
    out: Named,
    from_: str,
    context: str | None,
    watch: bool,
    duration: Duration | None,
    force: bool,
    listener: ProgressListener,
) -> dict[str, Any]:
    _check_source(from_)
    if duration is not None and not watch:
        raise InputError("--duration: this says how long to watch; add --watch, or leave it out for a snapshot")
    seconds = None if duration is None else milliseconds("--duration", duration) / SECOND
    with contextlib.closing(Kubectl(context)) as kubectl:
        if watch:
            taken = _history(kubectl, Path(out), force, seconds, listener)
        else:
            taken = _snapshot(kubectl, Path(out), force, listener)
    return {"from": from_, "context": context, "out": str(out)} | taken


def _check_source(name: str) -> None:
    if name == "slurm":
        raise InputError("--from: `lab capture` cannot read Slurm yet; save `sacct -P`, and give that to `lab import`")
    if name != KUBERNETES:
        raise InputError(f"--from: {quoted(name)} is not known; {suggestion(name, [KUBERNETES])}")


def _snapshot(kubectl: Kubectl, folder: Path, force: bool, listener: ProgressListener) -> dict[str, Any]:
    with snapshot_in(folder, force) as snapshot:
        version, reader = kubectl.log_in(), ClusterReader(kubectl, snapshot, listener)
        reader.read_all(kubectl.installed())
    return {"takes": OF_SNAPSHOT, "kubernetes": version} | reader.summary()


def _history(
    kubectl: Kubectl, folder: Path, force: bool, seconds: float | None, listener: ProgressListener
) -> dict[str, Any]:
    with history_at(folder, force) as history:
        version, reader = kubectl.log_in(), ClusterReader(kubectl, history, listener)
        resources, cluster, is_interrupted = kubectl.installed(), cluster_of(kubectl), False
        if cluster and history.cluster and cluster != history.cluster:
            raise InputError(f"--out: {folder} holds the history of another cluster; name its context, or a new folder")
        try:
            Watch(reader, history, cluster or history.cluster).run(resources, seconds)
        except KeyboardInterrupt:
            is_interrupted = True
    watched = {"changes": history.changes, "resumed": history.is_resumed, "interrupted": is_interrupted}
    return {"takes": OF_HISTORY, "kubernetes": version} | watched | reader.summary()
