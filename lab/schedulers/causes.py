"""What is known about why a real scheduler breaks an invariant. Each scheduler lists its own in its `causes.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from lab.kernel.audit.state import ViolationKind
from lab.model.policy import Policy

Verdict = Literal["bug", "design", "setting"]


@dataclass(frozen=True)
class Remedy:
    words: str
    """What to do, in the imperative."""
    applied: Callable[[Policy], Policy] | None = None
    """None if it is a change to queues, nodes or jobs, and not to the policy."""


@dataclass(frozen=True, kw_only=True)
class KnownCause:
    name: str
    """Unique among all schedulers. It names the cause's finding, its lint rule and, for a bug, its report."""
    about: str
    """One sentence, without a capital or a full stop."""
    verdict: Verdict
    kinds: tuple[ViolationKind, ...]
    """How it shows."""
    versions: tuple[str, ...]
    """The modelled versions that have it."""
    thread: str | None = None
    """The address of upstream's issue about it."""
    confirmed_on: str | None = None
    """The release whose real code has shown it."""
    fix: Remedy | None = None
    """A proposed change to the scheduler, which no release has on by default."""
    workaround: Remedy | None = None
    """What an operator can do today."""

    def ended(self, policy: Policy) -> Policy | None:
        """The policy with the change that ends this cause, or None if no change to a policy does."""
        changes = (each.applied(policy) for each in (self.fix, self.workaround) if each and each.applied)
        return next(changes, None)
