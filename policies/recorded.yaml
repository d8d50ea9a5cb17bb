# Decides nothing: each job starts at its `recorded_start`, with all its pods, so that the auditor can judge what the
# real cluster did. A record names no nodes, so they are judged only by their sum.
about: Starts each job when the real cluster did, to audit a history against its quotas.
scheduler: recorded
placement: first-fit
