"""Reports as files. `outline` says what is in one, and `html` and `markdown` write that down."""

MARK = "gpu-policy-lab report"
"""Near the start of each file, so that a later report may replace it."""
