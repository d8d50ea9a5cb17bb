"""The one trace that is explained, as it is and with further edits."""

from collections.abc import Sequence
from dataclasses import dataclass

from lab.formats.draft import Draft
from lab.replay.progress import Watcher
from lab.replay.watching import Loaded, load
from lab.study.batches import load_work
from lab.study.inputs import Inputs, PolicyLike

USUAL_REPLAYS = 20


@dataclass(frozen=True)
class Case:
    inputs: Inputs
    number: int
    policy: PolicyLike | None
    seed: int
    watcher: Watcher

    def load(self, edits: Sequence[str] = ()) -> tuple[Draft, Loaded]:
        inputs = self.inputs.edited(edits) if edits else self.inputs
        policy = inputs.policy(inputs.choice(self.policy, self.number))
        written, work = inputs.one(self.number, policy)
        return written, load(load_work(work), policy, self.seed, USUAL_REPLAYS, self.watcher)
