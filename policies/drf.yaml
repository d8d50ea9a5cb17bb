# The queue whose largest share of any resource, over its weight, is the smallest starts its oldest job
# (Ghodsi et al., NSDI 2011). Nothing is evicted.
about: Dominant resource fairness between the queues, by weight.
scheduler: classic
discipline: drf
placement: first-fit  # `lab list` shows the others
waive:
  guarantee-kept: the textbook disciplines hold nothing back for a queue
