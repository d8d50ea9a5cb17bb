# The counts, admissions and shares under `expect` were recorded from the real scheduler of each version.
name: deserved-cut-short-cpu-cluster
about: >-
  The case that the fix was tested with, on one node. Queue q1 asks for less than half of the memory and more than half of the
  cpu. Before the fix it is cut to its memory request, counts as overused, and its last job waits beside a free half cpu.
  After it, with no GPU in the cluster, no queue is ever satisfied: each keeps half, and q1's spare memory lets the job in.
source: https://github.com/kubernetes-sigs/kube-batch/pull/730
policy: kube-batch-0.4
nodes:
  - {name: node, resources: {cpu: 4, memory: 8Gi}}
queues:
  - {name: q1}
  - {name: q2}
jobs:
  - {name: other, queue: q2, requests: {cpu: 500m}}
  - name: mixed
    queue: q1
    submit: 10
    tasks:
      - {name: cpu, replicas: 6, requests: {cpu: 500m}}
      - {name: memory, replicas: 3, requests: {memory: 1Gi}}
  - {name: last, queue: q1, submit: 20, requests: {cpu: 500m}}
expect:
  - {policy: kube-batch-0.4, at: 20, running: {other: 1, mixed: 9, last: 0}, deserved: {q1: {cpu: 2, memory: 3Gi}, q2: {cpu: 500m, memory: 0}}}
  - {policy: kube-batch-0.4, violates: [fair-share-complete]}
  - {policy: kube-batch-0.5, at: 20, running: {other: 1, mixed: 9, last: 1}, deserved: {q1: {cpu: 2, memory: 4Gi}, q2: {cpu: 2, memory: 4Gi}}}
  # No verdict for kube-batch-0.5: all cpu is handed out, but q2 holds 1500m that only q1 asks for.
  - {policy: volcano-0.4.0, at: 20, running: {other: 1, mixed: 9, last: 1}, deserved: {q1: {cpu: 3500m, memory: 8Gi}, q2: {cpu: 500m, memory: 0}}}
  - {policy: volcano-0.4.0, holds: [fair-share-complete]}
  - {policy: volcano-0.4.2, at: 20, running: {other: 1, mixed: 9, last: 1}, deserved: {q1: {cpu: 3500m, memory: 8Gi}, q2: {cpu: 500m, memory: 0}}}
  - {policy: volcano-0.4.2, holds: [fair-share-complete]}
  - {policy: volcano-1.5, at: 20, running: {other: 1, mixed: 9, last: 1}, deserved: {q1: {cpu: 3500m, memory: 3Gi}, q2: {cpu: 500m, memory: 0}}}
  - {policy: volcano-1.5, holds: [fair-share-complete]}
  - {policy: volcano-1.6, at: 20, running: {other: 1, mixed: 9, last: 1}, deserved: {q1: {cpu: 3500m, memory: 3Gi}, q2: {cpu: 500m, memory: 0}}}
  - {policy: volcano-1.6, holds: [fair-share-complete]}
  - {policy: volcano-1.7, at: 20, running: {other: 1, mixed: 9, last: 1}, deserved: {q1: {cpu: 3500m, memory: 3Gi}, q2: {cpu: 500m, memory: 0}}}
  - {policy: volcano-1.7, holds: [fair-share-complete]}
  - {policy: volcano-1.9, at: 20, running: {other: 1, mixed: 9, last: 1}, deserved: {q1: {cpu: 3500m, memory: 3Gi}, q2: {cpu: 500m, memory: 0}}}
  - {policy: volcano-1.9, holds: [fair-share-complete]}
  - {policy: volcano-1.12, at: 20, running: {other: 1, mixed: 9, last: 1}, deserved: {q1: {cpu: 3500m, memory: 3Gi}, q2: {cpu: 500m, memory: 0}}}
  - {policy: volcano-1.12, holds: [fair-share-complete]}
  - {policy: volcano, at: 20, running: {other: 1, mixed: 9, last: 1}, deserved: {q1: {cpu: 3500m, memory: 3Gi}, q2: {cpu: 500m, memory: 0}}}
  - {policy: volcano, holds: [fair-share-complete]}
