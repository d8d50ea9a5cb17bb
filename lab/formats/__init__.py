"""Reads and writes files. Every reader gives a `RawTrace`; `resolve` checks it and makes it a `Trace`."""
