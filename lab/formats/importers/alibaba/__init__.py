"""Alibaba's GPU traces, by the year of their release. Times are seconds from a start that is not disclosed."""
