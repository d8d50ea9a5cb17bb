"""`@pytest.mark.sampled(N)` keeps N cases of a wide sweep in the plain run, and marks the others `thorough`."""

from collections import defaultdict

import pytest


@pytest.hookimpl(tryfirst=True)  # before `-m` looks at the marks
def pytest_collection_modifyitems(items):
    sweeps = defaultdict(list)
    for item in items:
        if marker := item.get_closest_marker("sampled"):
            sweeps[item.function, *marker.args].append(item)
    for (_, count), cases in sweeps.items():
        kept = {index * (len(cases) - 1) // max(count - 1, 1) for index in range(count)}  # evenly, from first to last
        for index, case in enumerate(cases):
            if index not in kept:
                case.add_marker("thorough")
