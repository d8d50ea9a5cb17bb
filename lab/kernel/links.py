"""Pod affinity, anti-affinity and host ports, as kernels read them. Kernels match no labels.

A *group* is a set of tasks whose pods are counted in each domain of one topology key. A *link* ties a task to a group:
its pods are among those counted, or they must keep away from them, or they must join them. The later relations rule out
no node, and only give scores.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab.kernel.jit import Int8, Int32, KernelEnum, Record

_SPARE_COUNTS = 4096


class Relation(KernelEnum):
    MEMBER = 0  # of a group that some pods avoid
    PEER = 1  # a member of a group that some pods need
    AVOIDS = 2
    AVOIDS_PORT = 3
    NEEDS = 4
    COUNTED = 5  # a member of a group that only scores depend on
    PREFERS = 6
    IS_NEEDED = 7
    SPREADS = 8
    SPREADS_BY_DEFAULT = 9


class Link(Record):
    group: Int32
    exempt: Int32  # a part of the group that is not avoided, or NONE
    key: Int32  # a row of `Inputs.domains`
    relation: Int8
    is_mutual: bool  # the task's own pods are among those that it avoids or needs
    has_founder: bool  # of a need: another job has pods that meet it, and that can start without it
    weight: Int32  # of a preference, for each pod of the group; or the `maxSkew` of a spread


class LinkSpan(Record):
    """A task's rows of `Inputs.links`."""

    first: Int32
    end: Int32
    has_needs: bool
    has_scores: bool
    is_soft: bool  # none of its links rules out a node, for its own pods or for others


def most_counts(arrays: Mapping[str, NDArray[Any]]) -> int:
    """A bound on the counts in a tally of these inputs. A pod that is about to move is in two places."""
    links, spans = arrays["links"], arrays["link_spans"]
    if not len(links):
        return 0
    pods = int(np.dot(arrays["tasks"]["replicas"].astype(np.int64), spans["end"] - spans["first"]))
    groups = int(links["group"].max()) + 1
    return min(groups * (int(arrays["traces"]["nodes"].max()) + 1), 2 * pods + groups + _SPARE_COUNTS)
