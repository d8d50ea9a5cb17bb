# As fifo, but in the order of `estimate`, which is the duration unless the trace gives one. Nothing is evicted.
about: Shortest job first, by estimate. The shortest waiting job blocks all behind it.
scheduler: classic
discipline: sjf
placement: first-fit  # `lab list` shows the others
waive:
  guarantee-kept: the textbook disciplines hold nothing back for a queue
