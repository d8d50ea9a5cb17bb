"""The efficiency invariants. The auditor reports a violation only after a dry run has found a better outcome."""
