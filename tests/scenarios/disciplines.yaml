name: behind a job that does not fit
nodes: [{name: n, resources: {gpu: 4}}]
jobs:
  - {name: runs, duration: 100, requests: {gpu: 2}}
  - {name: head, submit: 1, duration: 50, requests: {gpu: 4}}
  - {name: long, submit: 2, duration: 500, requests: {gpu: 1}}
  - {name: short, submit: 2, duration: 60, requests: {gpu: 1}}
expect:
  - {policy: fifo, at: 2, running: {head: 0, long: 0, short: 0}}
  - {policy: greedy, at: 2, running: {head: 0, long: 1, short: 1}}
  - {policy: easy, at: 2, running: {head: 0, long: 0, short: 1}}
  - {policy: easy, at: 100, running: {head: 1}}
  - {policy: sjf, at: 2, running: {head: 0, long: 0, short: 0}}
  - {policy: srtf, at: 2, running: {runs: 0, head: 1}, evictions: {runs: 1}}
---
name: a job over its capability blocks its own queue alone
policy: fifo
nodes: [{name: n, resources: {gpu: 8}}]
queues: [{name: a, capability: {gpu: 3}}, {name: b}]
jobs:
  - {name: a, count: 2, queue: a, requests: {gpu: 2}}
  - {name: small, queue: a, requests: {gpu: 1}}
  - {name: b, queue: b, requests: {gpu: 1}}
expect: [{at: 0, running: {a-0: 1, a-1: 0, small: 0, b: 1}}]
---
name: the example of the DRF paper
policy: drf
nodes: [{name: n, resources: {cpu: 9, memory: 18G}}]
jobs:
  - {name: a, count: 9, queue: a, requests: {cpu: 1, memory: 4G}}
  - {name: b, count: 9, queue: b, requests: {cpu: 3, memory: 1G}}
expect: [{at: 0, queue_running: {a: 3, b: 2}}]
---
name: las demotes on GPU time, and spares what is not preemptible
policy: {extends: las, thresholds: [100]}
nodes: [{name: n, resources: {gpu: 4}}]
jobs:
  - {name: old, duration: 1000, requests: {gpu: 2}}
  - {name: pinned, duration: 1000, preemptible: false, requests: {gpu: 2}}
  - {name: new, submit: 10, duration: 20, requests: {gpu: 2}}
expect:
  - {at: 49, running: {old: 1, new: 0}}
  - {at: 50, running: {old: 0, pinned: 1, new: 1}}
  - {at: 70, running: {old: 1}}
---
name: las promotes a job that has waited as long as it ran, and the run still ends
policy: {extends: las, thresholds: [10], promote_after: 1}
nodes: [{name: n, resources: {gpu: 1}}]
jobs: [{name: j, count: 2, requests: {gpu: 1}}, {name: last, submit: 45}]
expect:
  - {at: 10, running: {j-0: 0, j-1: 1}}
  - {at: 20, running: {j-0: 1, j-1: 0}}
  - {at: 30, running: {j-0: 0, j-1: 1}}
---
name: drf puts a queue of weight 0 last, even while it holds nothing
policy: drf
nodes: [{name: n, resources: {gpu: 1}}]
queues: [{name: spare, weight: 0}, {name: usual}]
jobs:
  - {name: older, queue: spare, requests: {gpu: 1}}
  - {name: younger, queue: usual, requests: {gpu: 1}}
expect:
  - {at: 0, running: {older: 0, younger: 1}}
