# Every waiting job is tried, oldest first, and starts if it fits. Little stands idle, but a stream of small jobs can
# starve a large one.
about: Arrival order, passing over every job that does not fit.
scheduler: classic
discipline: greedy
placement: first-fit  # `lab list` shows the others
waive:
  guarantee-kept: the textbook disciplines hold nothing back for a queue
