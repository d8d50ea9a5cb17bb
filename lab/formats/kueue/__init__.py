"""Reads, checks and edits what Kueue's objects and configuration say."""
