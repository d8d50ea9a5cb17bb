"""`lab capture --watch`: a thread and a kubectl for each resource, which start anew whenever a watch ends."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial

from lab.commands.capture.reading import ClusterReader
from lab.formats.capture.files import History, cluster_in
from lab.formats.capture.kubectl import ForbiddenError, Kubectl, KubectlError
from lab.formats.capture.resources import NAMESPACES, Resource
from lab.model.units import counted

# In seconds.
PAUSE = 1.0
LONGEST_PAUSE = 30.0
ROUND = 60.0
"""Between two looks for new kinds and a changed configuration."""
SETTLING = 60.0
"""A server that has just started may refuse what it allows. A new refusal counts once it has lasted so long."""


def cluster_of(kubectl: Kubectl) -> str | None:
    with contextlib.suppress(ForbiddenError):
        return cluster_in(list(kubectl.listing(NAMESPACES)))
    return None


class Watch:
    def __init__(self, reader: ClusterReader, history: History, cluster: str | None) -> None:
        self._reader, self._history, self._cluster = reader, history, cluster
        self._kubectl, self._listener = reader.kubectl, reader.listener
        self._has_ended = threading.Event()
        self._failure: BaseException | None = None
        self._followed: list[Resource] = []
        self._failing: set[Resource] = set()
        self._reaching, self._reached_at = threading.Lock(), time.monotonic()
        self._said = 0
        """How many of the reader's warnings have been shown."""

    def run(self, resources: Sequence[Resource], seconds: float | None) -> None:
        """Returns after so many seconds of watching, and otherwise only by an exception."""
        try:
            known = {each: self._history.live(each) for each in resources}
            for resource, uids in self._reader.read_all(resources).items():
                self._mark_missing(resource, known[resource] - uids)
            if self._history.is_resumed:
                self._history.note_gap()
            self._follow_new(resources)
            self._start(self._look_around)
            self._listener.say(f"Watching {counted(len(resources), 'kind')}. Ctrl-C ends the capture.")
            end = time.monotonic() + (math.inf if seconds is None else seconds)
            while time.monotonic() < end and not self._has_ended.is_set():
                self._show_progress()
                self._has_ended.wait(min(PAUSE, end - time.monotonic()))
                self._history.sync()
            if self._failure:
                raise self._failure
        finally:
            self._has_ended.set()

    def _show_progress(self) -> None:
        for warning in self._reader.warnings[self._said :]:
            self._listener.say(f"warning: {warning}")
            self._said += 1
        self._listener.doing(f"Watching: {counted(self._history.changes, 'change')} written")

    def _start(self, work: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                work()
            except BaseException as error:  # such as a full disk, which ends the whole capture
                self._failure = self._failure or error
                self._has_ended.set()

        threading.Thread(target=guarded, daemon=True).start()

    def _follow_new(self, resources: Sequence[Resource]) -> None:
        for resource in (each for each in resources if each not in self._followed):
            self._followed.append(resource)
            self._start(partial(self._follow, resource))

    def _look_around(self) -> None:
        while not self._has_ended.wait(ROUND):
            self._reach()
            with contextlib.suppress(KubectlError):
                self._follow_new(self._kubectl.installed())
                self._reader.read_configurations(self._followed)

    def _follow(self, resource: Resource) -> None:
        pause, refused_since, is_current = PAUSE, -math.inf, True
        while not self._has_ended.is_set():
            began = time.monotonic()
            try:
                if not is_current:
                    self._list(resource)
                self._watch(resource)
                refused_since, pause = math.inf, PAUSE
            except ForbiddenError:
                refused_since = min(refused_since, began)
                if began - refused_since >= SETTLING:
                    self._reader.refuse(resource.name, resource.rule())
            except KubectlError as error:
                refused_since = math.inf
                if pause >= LONGEST_PAUSE and not self._has_ended.is_set():
                    self._warn_once(resource, error)
            # A server ends every watch after some time. The next one then starts at once, so that little is missed.
            is_current = time.monotonic() - began > LONGEST_PAUSE
            self._has_ended.wait(0 if is_current else pause)
            pause = PAUSE if is_current else min(2 * pause, LONGEST_PAUSE)
            self._reach()

    def _warn_once(self, resource: Resource, error: KubectlError) -> None:
        if resource not in self._failing:
            self._failing.add(resource)
            self._history.note_gap()
            self._reader.warn(f"{resource.name} went unwatched for a time, since {error}")

    def _list(self, resource: Resource) -> None:
        known = self._history.live(resource)
        self._mark_missing(resource, known - self._reader.read(resource))

    def _mark_missing(self, resource: Resource, uids: set[str]) -> None:
        for uid in sorted(uids):
            self._history.remove(resource, uid, is_seen=False)

    def _watch(self, resource: Resource) -> None:
        announced, is_over = set[str](), threading.Event()
        self._start(partial(self._look_for_the_gone, resource, announced, is_over))
        try:
            with closing(self._kubectl.events(resource)) as events:
                for event in events:
                    if event.get("type") == "ERROR":  # the watch has expired
                        return
                    if event.get("type") == "BOOKMARK":
                        continue
                    uid = self._reader.add(resource, event.get("object", event))
                    announced.add(uid)
                    if event.get("type") == "DELETED":
                        self._history.remove(resource, uid, is_seen=True)
                        announced.discard(uid)
        finally:
            is_over.set()

    def _look_for_the_gone(self, resource: Resource, announced: set[str], is_over: threading.Event) -> None:
        """A watch says nothing of an object that was deleted just before it began, so another list has to.

        That list may bring such an object too, if the watch is slow to begin.
        """
        pause = 2 * PAUSE + len(self._history.live(resource)) / 1000  # for the watch to announce the others
        while not is_over.wait(pause) and self._history.live(resource) - announced:
            with contextlib.suppress(KubectlError):
                self._list(resource)
            pause *= 2

    def _reach(self) -> None:
        """Waits until kubectl reaches the same cluster as at first. One thread asks for all."""
        with self._reaching:
            problem, pause = None, PAUSE
            while time.monotonic() - self._reached_at > PAUSE and not self._has_ended.is_set():
                if not (found := self._problem()):
                    self._reached_at = time.monotonic()
                    break
                if not problem and not self._has_ended.is_set():
                    self._listener.say(f"The watch is interrupted, and keeps trying: {found}")
                problem = found
                self._has_ended.wait(pause := min(1.5 * pause, 5 * PAUSE))
            if problem and not self._has_ended.is_set():
                self._history.note_gap()
                self._listener.say("The watch goes on.")

    def _problem(self) -> str | None:
        try:
            cluster = cluster_of(self._kubectl)
        except KubectlError as error:
            return str(error)
        is_other = cluster and self._cluster and cluster != self._cluster
        return "kubectl now reaches another cluster; switch its context back, or use --context" if is_other else None
