"""`strict`, the scheduler that keeps every invariant. Read `loop.py`, then `turns.py`, then `victims.py`.

The unit of scheduling is a *pending request*, which is identified by a task. It asks for the job's minimum if the job
has fewer pods than that, and otherwise for one more pod of the task.
"""
