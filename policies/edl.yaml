# EDL sets how many trainers each elastic job should have, and Kubernetes then places the pods one by one.
# It ignores queues and priority, and waives `gang-atomic`, `no-queue-overuse` and `guarantee-kept`.
about: PaddlePaddle's elastic autoscaler in its last upstream version, of March 2018.
scheduler: edl
placement: spread  # the nearest to Kubernetes' default; `lab list` shows the others
speedup: linear  # or {serial: 0.05}, or {table: {1: 1, 2: 1.8, 8: 5}}
# These are the defaults:
# max_load: 0.97  # the share of the CPUs and GPUs to stay within; below 1, a plan for GPU jobs may never end
# switches:
#   floor: on  # overload never takes a job below its minimum
#   one_way_sweeps: on  # the up sweep ignores overload, and the down sweep never adds; it implies `floor`
#   node_check: on  # a step up needs a node with room
#   pending_unlocks: on  # a job with no running trainer makes every job plannable
#   stays_within: off  # this and the next are not upstream's; see edl-fixed
#   makes_way: off
