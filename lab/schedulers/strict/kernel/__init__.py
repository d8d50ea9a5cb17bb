"""`strict`, the scheduler that keeps every invariant. Read `loop.py`, then `turns.py`, then `victims.py`.

What waits is a *want*, named by a task: the minimum of the task's job if that runs less, and otherwise one more pod of
the task.
"""
