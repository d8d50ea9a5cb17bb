# A job drops a level each time its GPU time passes a threshold, and jobs of a higher level evict it when they need its
# room (Gu et al., NSDI 2019).
about: Least attained service, in levels, as in Tiresias. Needs no durations.
scheduler: classic
discipline: las
placement: first-fit  # `lab list` shows the others
thresholds: [3600]  # GPU-seconds
promote_after: 0  # a job that has waited this many times as long as it has run returns to the top; 0 is never
restart: resume  # or `scratch`: an evicted job loses its progress
restart_cost: 0  # time that a restarted job holds its GPUs before it makes progress again
waive:
  guarantee-kept: the textbook disciplines hold nothing back for a queue
