"""Kueue as plain data: its objects, its configuration, and the mapping to and from plain queues."""
