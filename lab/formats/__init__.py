"""Files in and out. Every reader gives a `Draft`; `resolve` checks it and makes it a `Trace`."""
