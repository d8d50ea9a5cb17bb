"""Checks a model against a file of its real scheduler's decisions."""

import lab


def failures(path):
    return [
        (each.name, each.policy, each.failures) for each in lab.check(path, expect_only=True).verdicts if not each.ok
    ]
