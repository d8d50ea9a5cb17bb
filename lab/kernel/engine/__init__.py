"""The truth of a simulation: the clock, the cluster, and jobs with their progress.

The engine offers verbs and logs each. It never stops a scheduler from breaking a rule: the auditor reports that.
"""
