"""Where the ceilings and shares of proportion and capacity come from. Every result is read from the plugin's books."""

from lab.commands.explain.scene import Scene, in_words
from lab.kernel.jit import NEVER, State
from lab.replay.watching import Noted
from lab.schedulers.volcano.conf import Conf
from lab.schedulers.volcano.kernel.plugins.division import divide_cluster

MOST_ROUNDS = 4


def books(scene: Scene, part: State, name: str, queue: int, resource: int) -> float:
    """In the engine's units. What is absent is 0."""
    return min(max(float(part.arrays[name][queue, resource]), 0.0) * int(scene.state.arrays["units"][resource]), NEVER)


def queue_name(scene: Scene, queue: int) -> str:
    return scene.queues[queue] if queue < len(scene.queues) else "root"


def ceiling_of(scene: Scene, plugin: str, queue: int, resource: int) -> str:
    conf, quota, written = Conf.of(scene.policy), getattr(scene.state, plugin), scene.state.written
    ceiling, rows = books(scene, quota, "ceiling", queue, resource), scene.state.arrays["queues"]
    has_capability = queue < len(scene.queues) and scene.written("capability", queue, resource) != NEVER
    if ceiling == NEVER:
        return "there is no ceiling"
    if has_capability and ceiling == books(scene, written, "capability", queue, resource):
        return f"the ceiling is its capability of {scene.amount(ceiling, resource)}"
    is_tree = plugin == "capacity" and conf.is_tree
    if not ceiling and not has_capability and rows["has_capability"][queue] and conf.switches["ceiling"] != "min-inf":
        return "its capability leaves this resource out, which in this version allows none"
    parent, whole = rows["parent"][queue] if is_tree else -1, scene.sim.arrays["total"][resource]
    guarantees = {
        each: books(scene, written, "guarantee", each, resource)
        for each in range(len(scene.queues))
        if not is_tree or rows["parent"][each] == parent
    }
    own = guarantees.pop(queue, 0)
    source = ""
    if parent >= 0:
        whole, source = books(scene, quota, "ceiling", parent, resource), f"{queue_name(scene, parent)}'s "
    others = {each: value for each, value in guarantees.items() if value and (parent >= 0 or not is_tree)}
    less = in_words(
        f"{scene.amount(value, resource)} guaranteed to {scene.queues[each]}" for each, value in others.items()
    )
    if abs(whole - sum(others.values()) - ceiling) <= 1:
        source = source or ("" if others else "the cluster's ")
        return f"the ceiling is {source}{scene.amount(whole, resource)}" + (f" less {less}" if others else "")
    if ceiling == own and whole < own + sum(others.values()):
        return f"the guarantees exceed {source}{scene.amount(whole, resource)}, so the ceiling is its own guarantee"
    return f"the ceiling is {scene.amount(ceiling, resource)}, which comes down from the capabilities above it"


def share_in_brief(scene: Scene, plugin: str, queue: int, resource: int) -> str:
    share = books(scene, getattr(scene.state, plugin), "deserved", queue, resource)
    text = f"the share is {scene.amount(share, resource)}"
    if plugin == "capacity":
        written = books(scene, scene.state.written, "deserved", queue, resource)
        if written == share > 0:
            return f"the share is its deserved of {scene.amount(share, resource)}"
        own = f"its deserved is {scene.amount(written, resource)}" if written else "it names no deserved"
        bound = _bound(scene, plugin, queue, resource, share) if share != written else ""
        return f"{text}{bound}: {own}"
    rows, total = scene.state.arrays["queues"][: len(scene.queues)], scene.sim.arrays["total"][resource]
    if not rows["jobs"][queue]:
        return "a queue with no job gets no share"
    weight, weights = rows["weight"][queue], rows["weight"][rows["jobs"] > 0].sum()
    by_weight = total * (weight / max(weights, 1))
    part = f"{scene.amount(total, resource)} times its weight of {weight} in {weights}"
    if abs(share - by_weight) <= 1:
        return f"{text}: {part}"
    otherwise = "and more that other queues leave" if share > by_weight else "less what other queues are guaranteed"
    return text + (_bound(scene, plugin, queue, resource, share) or f": {part}, {otherwise}")


def _bound(scene: Scene, plugin: str, queue: int, resource: int, share: float) -> str:
    if share and share == books(scene, scene.state.written, "guarantee", queue, resource):
        return ", its guarantee"
    if share == books(scene, getattr(scene.state, plugin), "ceiling", queue, resource):
        return f", as {ceiling_of(scene, plugin, queue, resource)}"
    if share == books(scene, scene.state.accounts, "request", queue, resource):
        return ", all that its admitted jobs ask for"
    return ""


def share_of(scene: Scene, plugin: str, queue: int) -> dict[int, str]:
    """By resource, with proportion's rounds."""
    is_divided = plugin == "proportion" and scene.state.arrays["queues"]["jobs"][queue]
    notes = scene.overhear(queue, divide_cluster) if is_divided else []
    return {
        resource: share_in_brief(scene, plugin, queue, resource)
        + _rounds(scene, resource, [note for note in notes if note.resource == resource])
        for resource in range(len(scene.resources))
    }


def _rounds(scene: Scene, resource: int, notes: list[Noted]) -> str:
    """Those that changed the share."""
    weight = scene.state.arrays["queues"]["weight"][notes[0].queue] if notes else 0
    rounds = [
        f"round {number} hands out {scene.amount(note.available, resource)}, its weight is {weight} in {note.used}, "
        f"and it then has {scene.amount(note.asked, resource)}"
        for number, (note, before) in enumerate(zip(notes, [None, *notes], strict=False), 1)
        if before is None or before.asked != note.asked
    ]
    more = ["and so on"] if len(rounds) > MOST_ROUNDS else []
    return "".join(f"; {each}" for each in [*rounds[:MOST_ROUNDS], *more])
