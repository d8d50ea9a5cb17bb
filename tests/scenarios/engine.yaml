name: a gang starts whole or not at all
nodes: [{name: n, count: 2, resources: {gpu: 4}}]
jobs:
  - {name: first, duration: 10, requests: {gpu: 2}}
  - {name: gang, duration: 10, replicas: 2, requests: {gpu: 4}}
expect:
  - {at: 9, running: {first: 1, gang: 0}}
  - {at: 10, running: {first: 0, gang: 2}}
---
name: an elastic job progresses by its running pods, and grows
nodes: [{name: n, resources: {gpu: 4}}]
jobs:
  - {name: rigid, duration: 100, requests: {gpu: 3}}
  - {name: elastic, duration: 100, replicas: 4, min_replicas: 1, requests: {gpu: 1}}
expect:  # 400 pod-seconds: 100 with one pod, then 300 with four
  - {at: 99, running: {elastic: 1}}
  - {at: 174.999, running: {elastic: 4}}
  - {at: 175, running: {elastic: 0}}
---
name: each task gets its own minimum before any gets more
nodes: [{name: n, resources: {cpu: 4}}]
jobs:
  - name: j
    tasks:
      - {name: worker, replicas: 4, min_replicas: 1, requests: {cpu: 1}}
      - {name: ps, requests: {cpu: 2}}
expect: [{at: 0, running: {j: 3}}]
---
name: a gang below its tasks' minima voids them
nodes: [{name: n, resources: {cpu: 2}}]
jobs:
  - name: j
    min_replicas: 2
    tasks: [{name: a, replicas: 2, requests: {cpu: 1}}, {name: b, requests: {cpu: 8}}]
expect: [{at: 0, running: {j: 2}}]
---
name: the free parts of two devices do not add up
nodes: [{name: n, resources: {gpu: 2}}]
jobs:
  - {name: big, count: 2, requests: {gpu: 600m}}
  - {name: half, requests: {gpu: 0.5}}
  - {name: rest, count: 2, requests: {gpu: 0.4}}
expect: [{at: 0, running: {big-0: 1, big-1: 1, half: 0, rest-0: 1, rest-1: 1}}]
---
name: models, selectors, other resources and a pod limit each bind
nodes:
  - {name: a, resources: {gpu: 1, example.com/nic: 1}, gpu_model: A100, labels: {zone: east}}
  - {name: b, resources: {gpu: 8, pods: 2}, gpu_model: T4, labels: {zone: west}}
jobs:
  - {name: model, count: 2, requests: {gpu: 1}, gpu_models: [H100, A100]}
  - {name: nic, count: 2, requests: {example.com/nic: 1}}
  - {name: west, count: 3, requests: {gpu: 1}, node_selector: {zone: west}}
  - {name: north, node_selector: {zone: north}}
expect:
  - {at: 0, running: {model-0: 1, model-1: 0, nic-0: 1, nic-1: 0, west-1: 1, west-2: 0}}
  - {at: 0, admitted: {model-1: true, north: false}}
---
name: an ancestor's capability binds its children together
policy: greedy
nodes: [{name: n, resources: {gpu: 8, cpu: 8}}]
queues: [{name: top, capability: {gpu: 3}}, {name: a, parent: top}, {name: b, parent: top}]
jobs:
  - {name: a, count: 2, queue: a, requests: {gpu: 1}}
  - {name: b, count: 2, queue: b, requests: {gpu: 1}}
  - {name: cpu, queue: b, requests: {cpu: 1}}
expect: [{at: 0, queue_running: {a: 2, b: 2, top: 4}, running: {b-1: 0, cpu: 1}}]
---
name: a change replaces the fields that it names, whole, and evicts nothing
nodes: [{name: n, resources: {gpu: 8, cpu: 8}}]
queues: [{name: q, capability: {gpu: 1, cpu: 2}}]
jobs:
  - {name: j, count: 6, queue: q, requests: {gpu: 1, cpu: 1}}
  - {name: late, queue: q, submit: 40}
changes:
  - {at: 20, queue: q, set: {capability: {gpu: 4}}}
  - {at: 10, queue: q, set: {weight: 2}}
  - {at: 30, queue: q, set: {capability: {gpu: 1}}}
  - {at: 40, queue: q, set: {state: closed}}
expect:
  - {at: 10, queue_running: {q: 1}}
  - {at: 20, queue_running: {q: 4}}
  - {at: 40, queue_running: {q: 4}, admitted: {late: false}}
  - holds: [no-queue-overuse]
---
name: completions come first, then changes, then submissions
nodes: [{name: n, resources: {gpu: 1}}]
jobs:
  - {name: done, duration: 10, requests: {gpu: 1}}
  - {name: new, submit: 10, requests: {gpu: 2}}
changes:
  - {at: 10, remove_node: n}
  - {at: 10, add_node: {name: n, resources: {gpu: 2}}}
expect: [{at: 10, evictions: {done: 0}, running: {new: 1}}]
---
name: a lost node evicts a gang whole, and an elastic job in part
nodes: [{name: n, count: 2, resources: {gpu: 1, cpu: 1}}]
jobs:
  - {name: gang, duration: 100, replicas: 2, requests: {gpu: 1}}
  - {name: elastic, replicas: 2, min_replicas: 1, requests: {cpu: 1}}
changes:
  - {at: 60, remove_node: n-1}
  - {at: 80, add_node: {name: spare, count: 1, resources: {gpu: 1}}}
expect:
  - {at: 60, running: {gang: 0, elastic: 1}, evictions: {gang: 2, elastic: 1}}
  - {at: 119, running: {gang: 2}}
  - {at: 120, running: {gang: 0}}
  - {policy: &scratch {extends: greedy, restart: scratch, restart_cost: 5}, at: 184, running: {gang: 2}}
  - {policy: *scratch, at: 185, running: {gang: 0}}
---
name: a cancel frees room, and takes a job out of the line
policy: fifo
nodes: [{name: n, resources: {gpu: 1}}]
jobs: [{name: j, count: 3, requests: {gpu: 1}}]
changes: [{at: 5, cancel: j-1}, {at: 10, cancel: j-0}]
expect: [{at: 10, running: {j-0: 0, j-1: 0, j-2: 1}}]
---
name: a snapshot stands, whatever the policy would say
nodes: [{name: n, count: 2, resources: {gpu: 2}}]
queues: [{name: q, capability: {gpu: 1}}]
jobs:
  - {name: found, queue: q, duration: 10, replicas: 3, requests: {gpu: 1}, placed: {n-1: 3}}
  - {name: next, queue: q, requests: {gpu: 1}}
expect:
  - {at: 0, running: {found: 3, next: 0}}
  - {at: 10, running: {next: 1}}
  - holds: [no-queue-overuse, no-node-overcommit]
---
name: a textbook policy uses what is guaranteed to another queue
policy: greedy
nodes: [{name: n, resources: {gpu: 4}}]
queues: [{name: a}, {name: b, guarantee: {gpu: 2}}]
jobs: [{name: j, queue: a, requests: {gpu: 3}}]
expect: [{violates: [guarantee-kept]}]
---
name: its twin leaves the guarantee free
policy: greedy
nodes: [{name: n, resources: {gpu: 4}}]
queues: [{name: a}, {name: b, guarantee: {gpu: 2}}]
jobs: [{name: j, queue: a, requests: {gpu: 2}}]
expect: [{holds: [guarantee-kept]}]
