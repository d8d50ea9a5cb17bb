"""The auditor and the fuzzer tell apart more kinds of violation than a machine word has bits."""

from enum import IntEnum

import pytest

import lab
from lab.kernel.audit.state import ViolationKind
from lab.replay.violations import WORDS

MODULES = ["setup", "jobs", "nodes", "queues", "loop", "reported_state", "efficiency.waiting", "efficiency.evictions"]


def search(monkeypatch):
    results = []
    monkeypatch.setattr("lab.commands.fuzz.campaign._causes", lambda _, __, ___, result: results.append(result) or [])
    lab.fuzz("fifo", invariant="all", against="greedy", traces=20, threads=1)
    return {getattr(symptom, "name", symptom): list(numbers) for symptom, numbers in results[0].samples.items()}


@pytest.mark.parametrize("first", [42, 300])
def test_kinds_with_high_numbers_are_found_in_the_same_cases(monkeypatch, first):
    monkeypatch.setenv("LAB_JIT", "never")
    usual = search(monkeypatch)
    assert {"ROOM_IS_FREE", "work-conserving", "difference"} <= usual.keys()

    names = [*(f"UNUSED_{number}" for number in range(first)), *ViolationKind.__members__]
    shifted = IntEnum("ViolationKind", names, start=0)
    for module in (*(f"lab.kernel.audit.{name}" for name in MODULES), "lab.replay.cases"):
        monkeypatch.setattr(f"{module}.ViolationKind", shifted)
    for invariant, sentences in list(WORDS.items()):
        monkeypatch.setitem(WORDS, invariant, {shifted[kind.name]: words for kind, words in sentences.items()})
    assert search(monkeypatch) == usual
