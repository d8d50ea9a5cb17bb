# The oldest job that does not fit is promised the earliest time at which it will, going by the running jobs'
# estimates. Later jobs may start now if they keep that promise (Lifka, 1995).
about: First come, first served, with EASY backfilling around a reservation for the oldest job.
scheduler: classic
discipline: easy
placement: first-fit  # `lab list` shows the others
waive:
  guarantee-kept: the textbook disciplines hold nothing back for a queue
