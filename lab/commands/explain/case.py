"""The one trace that is explained, as it is and with further edits."""

from collections.abc import Sequence
from dataclasses import dataclass

from lab.commands.batches import load_batch
from lab.commands.inputs import Inputs, PolicyLike
from lab.formats.raw_trace import RawTrace
from lab.replay.progress import ProgressListener
from lab.replay.watching import Loaded, load
from lab.schedulers.registry import scheduler_named

USUAL_REPLAYS = 20


@dataclass(frozen=True)
class Case:
    inputs: Inputs
    number: int
    policy: PolicyLike | None
    seed: int
    listener: ProgressListener

    def load(self, edits: Sequence[str] = ()) -> tuple[RawTrace, Loaded]:
        inputs = self.inputs.edited(edits) if edits else self.inputs
        policy = inputs.policy(inputs.choice(self.policy, self.number))
        written, work = inputs.one(self.number, policy)
        return written, load(
            load_batch(work),
            policy,
            scheduler_named(policy.scheduler).simulator,
            self.seed,
            USUAL_REPLAYS,
            self.listener,
        )
