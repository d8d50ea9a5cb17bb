# Found by `lab fuzz` with seed 0, and shrunk from trace 13024. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: volcano-stranded-gang
about: >-
  Under volcano, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum is 2.
  It takes a limit on pods and a lost node. It happens in all 2 orders of ties tried, and also when pods take 30 s to
  exit. It is a documented design: when a gang loses a node, its other pods keep running below its minimum. The cause
  was seen on the real v1.15.1.
source: 'https://github.com/volcano-sh/volcano/issues/5805'
policy: volcano
nodes:
  - {name: node-0, resources: {pods: 1}}
  - {name: node-1}
jobs:
  - {name: job-0, replicas: 2}
changes:
  - {at: 10, remove_node: node-1}
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [gang-atomic]}
