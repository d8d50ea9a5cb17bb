# No upstream version has these two rules. Compare it with `edl` to see what they change.
about: EDL with two rules of the lab's, to stay within max_load and to make way for waiting jobs.
extends: edl
switches:
  stays_within: on  # no step up is taken that leaves the cluster over `max_load`
  makes_way: on  # while a job is short of its minimum, none grows, and surplus trainers go one by one
