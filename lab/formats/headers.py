"""The names of columns, however they are spelt."""

import re
from collections.abc import Iterable

from lab.model.units import CPU, GPU, MEMORY, PODS

LINES_ABOVE = 30
"""A header is looked for in so many lines: a title or an export's details may come first."""
_USUAL_RESOURCES = (CPU, "gpu", GPU, MEMORY, PODS, "ephemeral-storage", "hugepages-2Mi", "hugepages-1Gi")


def squashed(name: str) -> str:
    """`Submit Time`, `submitTime` and `submit_time` are one name."""
    return re.sub(r'[\s_"-]', "", name.lower())


def spelt_as_known(written: list[str], known: Iterable[str]) -> dict[str, str]:
    """Maps each column that is a variant spelling of a known name to that name."""
    spellings = {squashed(name): name for name in reversed(written)}
    return {spellings[squashed(name)]: name for name in known if squashed(name) in spellings and name not in written}


def amounts_as_known(written: list[str], prefixes: Iterable[str]) -> dict[str, str]:
    """Maps each column that is spelt like `Capability: GPU` to the lab's spelling."""
    parts = {name: name.partition(":") for name in written}
    known = {
        name: f"{squashed(prefix)}:{_resource(resource.strip(), prefix.islower())}"
        for name, (prefix, _, resource) in parts.items()
        if resource.strip() and f"{squashed(prefix)}:" in prefixes
    }
    first = {own: name for name, own in reversed(known.items())}
    return {name: own for own, name in first.items() if own not in written}


def _resource(name: str, is_as_typed: bool) -> str:
    """Normalises a resource's name. Case matters in `example.com/FPGA`, unless the domain has capitals too."""
    domain, _, last = name.rpartition("/")
    keeps_case = (domain.islower() if domain else is_as_typed) and last.lower() != "gpu"
    usual = (each for each in _USUAL_RESOURCES if squashed(each) == squashed(name))
    return next(usual, name if keeps_case else name.lower())
