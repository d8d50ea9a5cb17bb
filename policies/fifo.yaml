# Jobs start in the order of their submission. If the oldest one does not fit, nothing behind it starts, however
# small. A job that only its queue's capability holds back blocks just that queue.
about: First come, first served. The oldest waiting job blocks all behind it.
scheduler: classic
discipline: fifo
placement: first-fit  # `lab list` shows the others
waive:
  guarantee-kept: the textbook disciplines hold nothing back for a queue
