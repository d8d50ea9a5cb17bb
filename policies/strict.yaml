# Queues take turns, the least weighted dominant share first. Idle quota is lent, and taken back when its owner needs
# it, with no more victims than that takes. Every job gets its minimum before any gets more.
about: Keeps every invariant, through the whole queue tree. The default, and the baseline for the others.
scheduler: strict
placement: first-fit  # `lab list` shows the others
restart: resume  # or `scratch`: an evicted job loses its progress
restart_cost: 0  # time that a restarted job holds its GPUs before it makes progress again
