# The version of https://github.com/PaddlePaddle/PaddleCloud/issues/450, which could ask for fewer than no trainers.
about: PaddlePaddle's elastic autoscaler as it was in October 2017.
extends: edl
max_load: 1.0
switches:
  floor: off  # overload takes trainers from a job whether or not it has any left
  one_way_sweeps: off  # both sweeps add and remove
  node_check: off  # a step up needs room only in the cluster's sums
  pending_unlocks: off  # a job with a pending trainer is never planned
