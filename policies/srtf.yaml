# Whenever something happens, the jobs with the least work left get the cluster, and the others are evicted if their
# room is needed. It knows every duration, which no real scheduler does: take it as a bound.
about: Shortest remaining time first, evicting longer jobs.
scheduler: classic
discipline: srtf
placement: first-fit  # `lab list` shows the others
restart: resume  # or `scratch`: an evicted job loses its progress
restart_cost: 0  # time that a restarted job holds its GPUs before it makes progress again
waive:
  guarantee-kept: the textbook disciplines hold nothing back for a queue
