"""What there is to say about one note, and the names of stages and rules."""

from dataclasses import dataclass, field

from lab.commands.explain.scene import Held, Scene
from lab.kernel.events import Stage
from lab.kernel.jit import NONE
from lab.model.explanation import Ground
from lab.replay.watching import Noted

_STAGES = {Stage.ENQUEUE: "admission", Stage.ALLOCATE: "allocation", Stage.OPEN: "cycle"}


@dataclass(frozen=True)
class Said:
    text: str
    held: Held = field(default_factory=dict)
    resource: int = NONE
    """Where the note names none."""
    rule: str | None = None
    """Where the note's own is not the best name."""


def stage_of(note: Noted) -> str:
    return _STAGES.get(note.stage, note.stage.name.lower())


def reason_of(note: Noted) -> str:
    return note.rule.name.lower().replace("_", "-")


def over(scene: Scene, resource: int, terms: list[tuple[float, str]], asked: int, limit: float) -> str:
    """`6 allocated + 0 asked > 4`. Terms of 0 are left out, but for the first."""
    text = f"{scene.amount(terms[0][0], resource)} {terms[0][1]}"
    for value, name in terms[1:]:
        text += f" {'+' if value > 0 else '-'} {scene.amount(abs(value), resource)} {name}" if abs(value) > 1 else ""
    return f"{text} + {scene.amount(asked, resource)} asked > {scene.amount(limit, resource)}"


def of_queue(scene: Scene, queue: int, stage: str, rule: str, resource: int, amount: float, text: str) -> Ground:
    """A line of a queue's explanation."""
    name, available = scene.resources[resource], scene.natural(amount, resource)
    is_limit = scene.amount(amount, resource) != "unlimited"
    message = f"{name}: {text}"
    return Ground(stage, rule, stage, name, scene.queues[queue], message, available=available if is_limit else None)
