"""A pod's requests and limits, worked out from its containers."""

import pytest

from lab.model.containers import (
    INIT,
    MAIN,
    OVERHEAD,
    POD,
    SIDECAR,
    Container,
    as_kueue_fills,
    containers_as_text,
    containers_of,
    pod_resources,
)


def cpu(role, request=None, limit=None):
    return Container(role, *({} if amount is None else {"cpu": amount} for amount in (request, limit)))


@pytest.mark.parametrize(
    ("containers", "asked", "most"),
    [
        ([cpu(MAIN, 1), cpu(SIDECAR, 2), cpu(INIT, 8)], 10, None),
        ([cpu(MAIN, 1), cpu(INIT, 8), cpu(SIDECAR, 2)], 8, None),
        ([cpu(MAIN, 7), cpu(INIT, 8), cpu(SIDECAR, 2)], 9, None),
        ([cpu(MAIN, limit=3), cpu(MAIN, 1, 2)], 4, 5),
        ([cpu(MAIN, 0, 3)], None, 3),
        ([cpu(MAIN, 1), cpu(POD, 16), cpu(OVERHEAD, 1)], 17, None),
        ([cpu(MAIN, 1), cpu(POD, limit=16), cpu(OVERHEAD, 1)], 2, 17),
        ([cpu(MAIN), cpu(POD, limit=16)], 16, 16),
    ],
)
def test_requests_and_limits(containers, asked, most):
    found = pod_resources(containers)
    assert (found.requests.get("cpu"), found.limits.get("cpu")) == (asked, most)


def test_a_pod_as_a_whole_cannot_ask_for_gpus():
    assert pod_resources([cpu(MAIN, 1), Container(POD, {"nvidia.com/gpu": 1000})]).requests == {"cpu": 1}


def test_defaults_fill_each_container_that_names_nothing():
    containers = [cpu(MAIN), cpu(MAIN), cpu(MAIN, 0), cpu(MAIN, limit=7)]
    assert pod_resources(containers, {"cpu": 100}).requests == {"cpu": 207}
    assert pod_resources(as_kueue_fills(containers, {"cpu": 100}, {})).requests == {"cpu": 300}


def test_only_a_pod_that_is_not_plain_has_a_cell():
    assert containers_as_text([cpu(MAIN, 1)]) is None
    for containers in ([cpu(MAIN, 0)], [cpu(MAIN, 1, 2)], [cpu(MAIN, 1), cpu(INIT)]):
        assert containers_of(containers_as_text(containers), {}) == containers
