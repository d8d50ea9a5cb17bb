# Found by `lab fuzz` with seed 0, and shrunk from trace 8315. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: volcano-best-effort-gang
about: >-
  Under volcano, gang-atomic is broken at 0 s: job-0 started short: it runs 1 pods, and its minimum is 2. It takes a
  limit on pods. It has no ties, and happens also when pods take 30 s to exit. It is a documented design: a pod that
  requests nothing counts as ready while it is pending, so its gang can start in part. The cause was seen on the real
  v1.15.1.
source: 'https://github.com/volcano-sh/volcano/issues/646'
policy: volcano
nodes:
  - {name: node-0, resources: {pods: 1}}
jobs:
  - {name: job-0, replicas: 2}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [gang-atomic]}
