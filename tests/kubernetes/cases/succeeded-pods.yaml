name: the-rest-goes-on
about: Two of four pods succeed. Their room is free at once, and the job ends when it would have.
policy: {extends: fifo, restart: scratch, restart_cost: 30}
nodes: [{name: n, resources: {gpu: 4}}]
jobs:
  - {name: gang, replicas: 4, requests: {gpu: 1}, duration: 100}
  - {name: next, replicas: 2, requests: {gpu: 1}, duration: 500}
changes: [{at: 10, complete: gang, pods: 2}]
expect:
  - {at: 10, running: {gang: 2, next: 2}}
  - {at: 99, running: {gang: 2}}
  - {at: 100, running: {gang: 0}}
  - {holds: [gang-atomic, jobs-conserved]}
  - {policy: strict, at: 99, running: {gang: 2, next: 2}, holds: [gang-atomic, jobs-conserved]}
  - {policy: kueue, at: 99, running: {gang: 2, next: 2}, holds: [jobs-conserved, no-queue-overuse]}
  - {policy: volcano, at: 99, running: {gang: 2, next: 2}, holds: [gang-atomic, jobs-conserved, accounting-agrees]}
  - {policy: edl, at: 99, running: {gang: 2, next: 2}, holds: [jobs-conserved, replica-bounds]}
---
name: the-last-pod-finishes-the-job
policy: kueue
nodes: [{name: n, resources: {gpu: 4}}]
jobs:
  - name: pair
    tasks: [{name: a, replicas: 2, requests: {gpu: 1}}, {name: b, replicas: 1, requests: {gpu: 2}}]
  - {name: next, requests: {gpu: 4}}
changes: [{at: 10, complete: pair, task: a, pods: 5}, {at: 20, complete: pair, pods: 1}]
expect:
  - {at: 10, running: {pair: 1, next: 0}}
  - {at: 20, running: {pair: 0, next: 1}}
  - {holds: [jobs-conserved]}
---
name: succeeded-pods-count-toward-a-gang
about: After the loss of its node, the gang of four needs room for only the two that are left.
policy: volcano
nodes: [{name: big, resources: {gpu: 4}}]
jobs: [{name: gang, replicas: 4, requests: {gpu: 1}}]
changes:
  - {at: 10, complete: gang, pods: 2}
  - {at: 20, add_node: {name: small, resources: {gpu: 4}}}
  - {at: 20, remove_node: big}
expect:
  - {at: 20, running: {gang: 2}, holds: [gang-atomic, jobs-conserved, accounting-agrees]}
  - {policy: fifo, at: 20, running: {gang: 2}, holds: [gang-atomic, jobs-conserved]}
---
name: a-partly-admitted-job-runs-its-other-pods
policy: kueue
nodes: [{name: n, resources: {gpu: 2}}]
jobs: [{name: j, replicas: 4, min_replicas: 2, requests: {gpu: 1}}]
changes: [{at: 10, complete: j, pods: 2}, {at: 20, complete: j, pods: 1}]
expect: [{at: 10, running: {j: 2}}, {at: 20, running: {j: 1}}, {holds: [jobs-conserved, no-queue-overuse]}]
---
name: the-last-task-needs-a-pod
about: Once the driver has succeeded, the job cannot be admitted without a worker, though their minimum was 0.
policy: kueue
nodes: [{name: n, resources: {gpu: 3}}]
jobs:
  - name: j
    duration: 100
    tasks: [{name: driver, requests: {gpu: 1}}, {name: worker, replicas: 2, min_replicas: 0, requests: {gpu: 1}}]
  - {name: urgent, submit: 20, priority: 1, requests: {gpu: 3}, duration: 10}
changes: [{at: 10, complete: j, task: driver, pods: 1}]
expect: [{at: 20, admitted: {j: false}}, {at: 30, running: {j: 2}}, {holds: [jobs-conserved, work-conserving]}]
