"""Makes the candidate of a warning about a known cause. Unless it is given other words, it has the cause's own."""

from dataclasses import replace

from lab.diagnosis.candidates import Candidate, Confirmation, Harm, Reproducer
from lab.diagnosis.lint_context import SourceLocation
from lab.schedulers.causes import KnownCause


def candidate_for(
    cause: KnownCause,
    location: SourceLocation,
    why: str,
    harm: Harm,
    repro: Reproducer,
    fixed: Reproducer,
    fix: str = "",
    effect: str = "",
) -> Candidate:
    """The cause's own change must end the harm too, or else the reproducer has met another cause."""
    ended = cause.ended(repro.policy)
    words = fix or (cause.workaround.words if cause.workaround else "")
    without_cause = replace(repro, policy=ended) if ended else None
    confirmation = Confirmation(repro, harm, effect or cause.about, words, fixed, without_cause)
    return Candidate(cause.name, location, why, confirmation)
