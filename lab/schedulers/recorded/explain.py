"""A recorded start has no reason that the lab could know."""

from lab.diagnosis.explainer import Explainer

EXPLAINER = Explainer(
    without_refusals="the real cluster had not started it, and its log does not say why", uses_min_replicas=False
)
