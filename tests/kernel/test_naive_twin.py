import json
import random

import pytest

import lab
from tests.kernel.naive import Naive
from tests.support.random_scenarios import scenario


@pytest.mark.sampled(2)
@pytest.mark.parametrize("discipline", ["fifo", "greedy", "sjf", "easy", "drf"])
def test_same_starts_and_nodes(write, discipline):
    scenarios = [scenario(random.Random(seed), ("gangs", "capability", "estimates")) for seed in range(400)]
    for job in (job for each in scenarios for job in each["jobs"]):
        del job["requests"]["memory"]
    events = lab.run(write("twins.jsonl", "\n".join(map(json.dumps, scenarios))), discipline).events
    found = [{} for _ in scenarios]
    for event in events.filter(kind="start").iter_rows(named=True):
        _, nodes = found[event["trace"]].setdefault(event["job"], (event["time"], []))
        nodes += [int(event["node"][1:])] * event["pods"]
    for each, starts in zip(scenarios, found, strict=True):
        assert starts == Naive(each).run(discipline), each
