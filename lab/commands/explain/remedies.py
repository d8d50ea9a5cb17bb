"""The search for remedies. Every edit that is returned has been replayed, and the job ran in that replay.

A knob is tried at its guess, and then at its most. One that works is bisected down, so that a remedy is as small as
can be seen: one step less was replayed too, and failed. If no knob works alone, all are turned at once, joined by
those that the new refusals suggest, and then each is dropped or turned back as far as it will go.
"""

from collections.abc import Sequence

from lab.commands.explain.case import Case
from lab.commands.explain.knobs import knobs_of
from lab.commands.explain.knobs.knob import Kind, Knob
from lab.commands.explain.scene import Scene, in_words, seconds
from lab.commands.explain.timeline import ENDED
from lab.model.errors import InputError
from lab.model.explanation import Remedy
from lab.model.units import SECOND
from lab.replay.watching import Watched

MOST_REMEDIES = 5
MOST_ROUNDS = 8
MOST_REPLAYS, LEAST_REPLAYS, JOBS_REPLAYED = 120, 12, 1_200_000
"""A larger trace gets fewer replays, so that the answer is quick, and the same on every machine."""

Turns = dict[Knob, int]


class Search:
    def __init__(self, case: Case, job: str, at: int, jobs: int) -> None:
        self.case, self.job, self.at = case, job, at
        self.budget = min(max(JOBS_REPLAYED // jobs, LEAST_REPLAYS), MOST_REPLAYS)
        self.seen: dict[tuple[str, ...], int | None] = {}
        self.is_cut_short = False
        self._refused: set[tuple[str, ...]] = set()

    def remedies(self, knobs: Sequence[Knob]) -> tuple[Remedy, ...]:
        """All knobs are tried before any is bisected, since the replays may run out."""
        found: list[Turns] = []
        self.case.listener.expect(self.budget)
        for knob in knobs:
            if len(found) < MOST_REMEDIES and (turn := self._working_turn(knob)):
                found.append({knob: turn})
        if not any(knob.kind <= Kind.HARDWARE for turns in found for knob in turns):
            together = self._together([knob for knob in knobs if knob.kind <= Kind.HARDWARE])
            found = together + found or self._together(knobs)
        smallest = {self._edits(turns): turns for turns in map(self._smallest, found)}
        return tuple(self._remedy(turns) for turns in smallest.values())[:MOST_REMEDIES]

    def _working_turn(self, knob: Knob) -> int:
        """More is not always better, since it also lets other jobs in."""
        turns = range(1, knob.most + 1) if knob.most <= 3 else (knob.guess, min(4 * knob.guess, knob.most), knob.most)
        return next((turn for turn in turns if self._works({knob: turn})), 0)

    def _together(self, knobs: Sequence[Knob]) -> list[Turns]:
        turns: Turns = {}
        last_kind = max((knob.kind for knob in knobs), default=0)
        for _ in range(MOST_ROUNDS):
            paths = {knob.path for knob in turns}
            new = [knob for knob in knobs if knob.path not in paths and knob.kind <= max(last_kind, Kind.HARDWARE)]
            if not new:
                return []
            for knob in new:  # one that the input refuses must not spoil the rest
                if self._works(turns | {knob: knob.most}):
                    return [turns | {knob: knob.most}]
                turns |= {knob: knob.most} if self._edits(turns | {knob: knob.most}) not in self._refused else {}
            knobs = self._suggested(turns)
        return []

    def _suggested(self, turns: Turns) -> list[Knob]:
        if not turns or self.is_cut_short:
            return []
        written, loaded = self.case.load(self._edits(turns))
        first, step = Watched(loaded, loaded.job_called(self.job), self.at), None
        for _ in first.pauses():
            step = first.step if step is None and first.standing == "rejected" else step
            if first.now > self.at:
                break
        second = Watched(loaded, first.job)
        second.run_to(step or first.last_step)
        return knobs_of(Scene(second), written, self.at)

    def _smallest(self, turns: Turns) -> Turns:
        for knob in list(turns) if len(turns) > 1 else ():
            others = {each: turn for each, turn in turns.items() if each is not knob}
            turns = others if others and self._works(others) else turns
        for knob in turns:
            lower = [turn for turn in (knob.guess, 4 * knob.guess) if turn < turns[knob]]
            failed = [turn for turn in lower if self.seen.get(self._edits(turns | {knob: turn}), 0) is None]
            fails = max(failed, default=0)
            while turns[knob] - fails > 1:
                is_at_guess = turns[knob] == knob.guess
                middle = turns[knob] - 1 if is_at_guess else min((fails + turns[knob]) // 2, 4 * fails + 4)
                if self._works(turns | {knob: middle}):
                    turns = turns | {knob: middle}
                else:
                    fails = middle
        return turns

    @staticmethod
    def _edits(turns: Turns) -> tuple[str, ...]:
        return tuple(knob.edit(turn) for knob, turn in turns.items())

    def _works(self, turns: Turns) -> bool:
        edits = self._edits(turns)
        if edits not in self.seen:
            if len(self.seen) >= self.budget:
                self.is_cut_short = True
                return False
            self.seen[edits] = self._replay(edits)
            self.case.listener.advance(1)
        return self.seen[edits] is not None

    def _replay(self, edits: tuple[str, ...]) -> int | None:
        """Since when the job has been running, if at `at` it does or has finished."""
        try:
            loaded = self.case.load(edits)[1]
            run = Watched(loaded, loaded.job_called(self.job), self.at, is_diagnosing=False)
            state, since = "", 0
            for _ in run.pauses():
                if run.now > self.at or state in ENDED:
                    break
                since = run.now if state != "running" else since
                state = run.standing
        except InputError:
            self._refused.add(edits)
            return None
        return since if state in ("running", "finished") else None

    def _remedy(self, turns: Turns) -> Remedy:
        edits = self._edits(turns)
        start = self.seen[edits]
        assert start is not None
        words = in_words((knob.words(turn) for knob, turn in turns.items()), len(turns))
        return Remedy(edits, start / SECOND, f"{words}: it then runs from {seconds(start)} s")
