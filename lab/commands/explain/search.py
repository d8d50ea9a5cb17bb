"""The search for remedies. Every edit that is returned has been replayed, and the job ran in that replay.

Each candidate is tried at its guess, and then at its largest value. One that works is bisected down until one step
less fails. If none works alone, all are applied together, along with those that the new refusals suggest, and then
each is dropped or reduced as far as it can be.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lab.commands.batches import load_batch
from lab.commands.explain.timeline import ENDED
from lab.commands.inputs import Inputs, PolicyLike
from lab.diagnosis.explainer import Explainer, candidate_edits
from lab.diagnosis.remedies import CandidateEdit, EditKind
from lab.diagnosis.saved_state import SavedState
from lab.diagnosis.watching import LoadedTrace, PausedRun, WatchedRun, in_words, load, seconds
from lab.formats.raw_trace import RawTrace
from lab.model.errors import InputError, quoted
from lab.model.explanation import Remedy
from lab.model.units import SECOND
from lab.replay.progress import ProgressListener
from lab.schedulers.registry import scheduler_named

USUAL_REPLAYS = 20


@dataclass(frozen=True, kw_only=True)
class Case:
    """The trace that is explained. It can be loaded as it is, or with further edits."""

    inputs: Inputs
    number: int
    policy: PolicyLike | None
    seed: int
    listener: ProgressListener

    def unedited(self) -> "Case":
        return replace(self, inputs=self.inputs.varied(self.inputs.cluster, []))

    def load(self, edits: Sequence[str] = ()) -> tuple[RawTrace, LoadedTrace]:
        inputs = self.inputs.edited(edits) if edits else self.inputs
        policy = inputs.policy(inputs.choice(self.policy, self.number))
        written, work = inputs.one(self.number, policy)
        scheduler = scheduler_named(policy.scheduler)
        return written, load(
            load_batch(work),
            policy,
            scheduler.simulator,
            own_rules=scheduler.explainer().own_rules,
            seed=self.seed,
            replays=USUAL_REPLAYS,
            listener=self.listener,
        )


def explainer_of(loaded: LoadedTrace) -> Explainer:
    return scheduler_named(loaded.policy.scheduler).explainer()


MOST_REMEDIES = 5
MOST_ROUNDS = 8
MOST_REPLAYS, LEAST_REPLAYS = 120, 3
MOST_WORK, WORK_TO_LOAD = 40_000_000, 10
"""In the units of `Clock.work`, and for each job. A larger trace gets fewer replays, so that the answer is quick.
Counting work, and not time, keeps it the same on every machine."""
MOST_SLOWDOWN = 2
"""A replay is given up when it has cost the whole budget, and so many times as much as the unedited one."""

Levels = dict[CandidateEdit, int]


class RemedySearch:
    def __init__(
        self, case: Case, job: str, at: int, jobs: int, saved: SavedState | None = None, work: int = 0
    ) -> None:
        """`work` is that of the unedited replay from the saved state on."""
        self.case, self.job, self.at, self.jobs, self.saved = case, job, at, jobs, saved
        self.seen: dict[tuple[str, ...], int | None] = {}
        self.is_cut_short = False
        self._refused: set[tuple[str, ...]] = set()
        self._resumed: set[tuple[str, ...]] = set()
        self._work = self._expected = 0
        self._work_of_one = WORK_TO_LOAD * jobs + (saved.work if saved else 0)
        self._most_of_one = max(MOST_WORK, MOST_SLOWDOWN * (self._work_of_one + work))

    def remedies(self, candidates: Sequence[CandidateEdit]) -> tuple[Remedy, ...]:
        """Tries all candidates before it bisects any, since the replays may run out."""
        found: list[Levels] = []
        self._expected = min(max(MOST_WORK // self._work_of_one, LEAST_REPLAYS), MOST_REPLAYS)
        self.case.listener.expect(self._expected)
        is_thrifty = self._expected < 3 * len(candidates) and self._expected < MOST_REPLAYS
        for candidate in candidates:
            if len(found) < MOST_REMEDIES and (level := self._working_level(candidate, is_thrifty)):
                found.append({candidate: level})
        if not any(candidate.kind <= EditKind.HARDWARE for levels in found for candidate in levels):
            together = self._together([candidate for candidate in candidates if candidate.kind <= EditKind.HARDWARE])
            found = together + found or self._together(candidates)
        smallest = {self._edits(levels): levels for levels in map(self._smallest, found)}
        confirmed = [levels for edits, levels in smallest.items() if self._is_confirmed(edits)]
        return tuple(map(self._remedy, confirmed[:MOST_REMEDIES]))

    def warnings(self, candidates: Sequence[CandidateEdit]) -> list[str]:
        found = []
        if unnamed := next((candidate.path for candidate in candidates if "=" in candidate.path), None):
            found.append(f"no remedy edits {quoted(unnamed)}, since a path of --set cannot hold '='")
        if self.is_cut_short:
            found.append(f"the search for remedies stopped at {len(self.seen)} replays; there may be smaller ones")
        return found

    def _working_level(self, candidate: CandidateEdit, is_thrifty: bool) -> int:
        """A level at which the edit works, or 0. The largest may fail, since it lets other jobs in too."""
        levels: Sequence[int] = (candidate.guess, min(4 * candidate.guess, candidate.most), candidate.most)
        if is_thrifty or candidate.most <= 3:
            levels = range(candidate.most if is_thrifty else 1, candidate.most + 1)
        return next((level for level in levels if self._works({candidate: level})), 0)

    def _together(self, candidates: Sequence[CandidateEdit]) -> list[Levels]:
        levels: Levels = {}
        last_kind = max([EditKind.HARDWARE, *(candidate.kind for candidate in candidates)])
        for _ in range(MOST_ROUNDS):
            paths = {candidate.path for candidate in levels}
            new = [each for each in candidates if each.path not in paths and each.kind <= last_kind]
            if not new:
                return []
            for candidate in new:  # one that the input refuses must not spoil the rest
                more = levels | {candidate: candidate.most}
                if self._works(more):
                    return [more]
                if self._edits(more) not in self._refused:
                    levels = more
            candidates = self._suggested(levels)
        return []

    def _suggested(self, levels: Levels) -> list[CandidateEdit]:
        self.is_cut_short |= bool(levels) and self._is_spent(may_resume=False)
        if not levels or self.is_cut_short:
            return []
        written, loaded = self.case.load(self._edits(levels))
        first, step = WatchedRun(loaded, loaded.job_called(self.job), self.at), None
        for _ in first.pauses():
            step = first.step if step is None and first.job_state == "rejected" else step
            if first.now > self.at:
                break
        second = WatchedRun(loaded, first.job)
        second.run_to(step or first.last_step)
        self._work += first.work + second.work
        return candidate_edits(explainer_of(loaded), PausedRun(second), written, self.at)

    def _smallest(self, levels: Levels) -> Levels:
        for candidate in list(levels) if len(levels) > 1 else ():
            others = {each: level for each, level in levels.items() if each is not candidate}
            levels = others if others and self._works(others) else levels
        for candidate in levels:
            lower = [level for level in (candidate.guess, 4 * candidate.guess) if level < levels[candidate]]
            failed = [level for level in lower if self.seen.get(self._edits(levels | {candidate: level}), 0) is None]
            fails = max(failed, default=0)
            while levels[candidate] - fails > 1:
                is_at_guess = levels[candidate] == candidate.guess
                middle = levels[candidate] - 1 if is_at_guess else min((fails + levels[candidate]) // 2, 4 * fails + 4)
                if self._works(levels | {candidate: middle}):
                    levels = levels | {candidate: middle}
                else:
                    fails = middle
        return levels

    @staticmethod
    def _edits(levels: Levels) -> tuple[str, ...]:
        return tuple(candidate.edit(level) for candidate, level in levels.items())

    def _works(self, levels: Levels) -> bool:
        edits = self._edits(levels)
        if edits not in self.seen:
            may_resume = all(candidate.kind == EditKind.JOB for candidate in levels)
            if self._is_spent(may_resume):
                self.is_cut_short = True
                return False
            self.seen[edits] = self._replay(edits, may_resume)
            self.case.listener.advance(len(self.seen) <= self._expected)
        return self.seen[edits] is not None

    def _is_spent(self, may_resume: bool) -> bool:
        work = self._work + (WORK_TO_LOAD * self.jobs if may_resume else self._work_of_one)
        return len(self.seen) >= MOST_REPLAYS or (len(self.seen) >= LEAST_REPLAYS and work > MOST_WORK)

    def _is_confirmed(self, edits: tuple[str, ...]) -> bool:
        """An edit to one job can reach back before it, as where a placement goes by all pods of the trace."""
        if edits in self._resumed:
            self.seen[edits] = self._replay(edits, may_resume=False)
        return self.seen[edits] is not None

    def _replay(self, edits: tuple[str, ...], may_resume: bool) -> int | None:
        """The time from which the job ran, if by `at` it is running or has finished, and otherwise None."""
        try:
            loaded = self.case.load(edits)[1]
            job = loaded.job_called(self.job)
            run = self.saved.resume(loaded, job, self.at, is_diagnosing=False) if self.saved and may_resume else None
            self._resumed.update([edits] if run else ())
            run = run or WatchedRun(loaded, job, self.at, is_diagnosing=False)
            state, since = "", 0
            for _ in run.pauses():
                if run.now > self.at or state in ENDED or run.work > self._most_of_one:
                    break
                since = run.now if state != "running" else since
                state = run.job_state
            self._work += WORK_TO_LOAD * self.jobs + min(run.work, self._most_of_one)
        except InputError:
            self._refused.add(edits)
            return None
        is_given_up = run.work > self._most_of_one
        self.is_cut_short |= is_given_up
        return since if state in ("running", "finished") and not is_given_up else None

    def _remedy(self, levels: Levels) -> Remedy:
        edits = self._edits(levels)
        start = self.seen[edits]
        assert start is not None
        words = in_words((candidate.words(level) for candidate, level in levels.items()), len(levels))
        return Remedy(edits, start / SECOND, f"{words}: it then runs from {seconds(start)} s")
