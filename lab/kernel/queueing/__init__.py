"""Parts that several schedulers share: the backlog, admission, and the availability profile."""
