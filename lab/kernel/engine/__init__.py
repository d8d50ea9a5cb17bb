"""The state of a simulation: the clock, the cluster, and the jobs with their progress.

The engine offers a scheduler a few operations, and logs each. It never stops a scheduler from breaking a rule: the
auditor reports that.
"""
