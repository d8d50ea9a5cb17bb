name: idle quota is lent, and taken back from the youngest
nodes: [{name: n, resources: {gpu: 8}}]
queues: [{name: a}, {name: b, weight: 3}]
jobs:
  - {name: a, count: 8, queue: a, requests: {gpu: 1}}
  - {name: b, count: 8, queue: b, submit: 10, duration: 100, requests: {gpu: 1}}
expect:
  - {at: 0, queue_running: {a: 8}, deserved: {a: {gpu: 2}, b: {gpu: 6}}}
  - {at: 10, queue_running: {a: 2, b: 6}, running: {a-0: 1, a-1: 1}, evictions: {a-1: 0, a-7: 1}}
  - {at: 210, queue_running: {a: 8, b: 0}}
---
name: what a cap forbids or a guarantee claims is divided among the others
nodes: [{name: n, resources: {gpu: 24}}]
queues:
  - {name: capped, capability: {gpu: 2}}
  - {name: owed, guarantee: {gpu: 10}}
  - {name: named, deserved: {gpu: 3}}
  - {name: team, weight: 2}
  - {name: left, parent: team}
  - {name: right, parent: team, weight: 2}
  - {name: plain}
jobs: [{name: j, queue: plain}]
changes: [{at: 10, queue: owed, set: {guarantee: {}}}]
expect:
  - {at: 0, deserved: {capped: {gpu: 2}, owed: {gpu: 10}, named: {gpu: 3}, plain: {gpu: 3}, team: {gpu: 6}}}
  - {at: 0, deserved: {left: {gpu: 2}, right: {gpu: 4}}}
  - {at: 10, deserved: {capped: {gpu: 2}, owed: {gpu: 4.75}, plain: {gpu: 4.75}, team: {gpu: 9.5}}}
---
name: a guarantee stays free, and a cap holds up the tree
nodes: [{name: n, resources: {gpu: 8}}]
queues:
  - {name: owed, guarantee: {gpu: 2}}
  - {name: team, capability: {gpu: 3}}
  - {name: child, parent: team}
  - {name: hungry}
jobs:
  - {name: child, count: 5, queue: child, requests: {gpu: 1}}
  - {name: hungry, count: 8, queue: hungry, submit: 1, requests: {gpu: 1}}
  - {name: owed, queue: owed, submit: 2, requests: {gpu: 2}}
expect:
  - {at: 1, queue_running: {team: 3, hungry: 3}}
  - {at: 2, queue_running: {team: 3, hungry: 3, owed: 1}}
---
name: a queue within its parent's share reclaims from its sibling, and not from outside
nodes: [{name: n, resources: {gpu: 8}}]
queues:
  - {name: team, deserved: {gpu: 4}}
  - {name: a, parent: team}
  - {name: b, parent: team}
  - {name: outside, deserved: {gpu: 4}}
jobs:
  - {name: a, count: 4, queue: a, requests: {gpu: 1}}
  - {name: outside, count: 4, queue: outside, requests: {gpu: 1}}
  - {name: b, count: 4, queue: b, submit: 1, requests: {gpu: 1}}
expect: [{at: 1, queue_running: {a: 2, b: 2, outside: 4}}]
---
name: priority orders a queue, and evicts nothing
nodes: [{name: n, resources: {gpu: 1}}]
jobs:
  - {name: runs, duration: 10, requests: {gpu: 1}}
  - {name: old, submit: 1, duration: 10, requests: {gpu: 1}}
  - {name: urgent, submit: 2, priority: 5, duration: 10, requests: {gpu: 1}}
expect:
  - {at: 2, running: {runs: 1, urgent: 0}}
  - {at: 10, running: {old: 0, urgent: 1}}
---
name: every minimum comes before any surplus
nodes: [{name: n, resources: {gpu: 6}}]
jobs:
  - {name: first, replicas: 6, min_replicas: 2, requests: {gpu: 1}}
  - {name: second, submit: 5, duration: 10, replicas: 3, requests: {gpu: 1}}
  - {name: third, submit: 6, replicas: 2, requests: {gpu: 1}}
expect:
  - {at: 0, running: {first: 6}}
  - {at: 6, running: {first: 3, second: 3, third: 0}}
  - {at: 15, running: {first: 4, third: 2}}
---
name: a borrower shrinks before any is stopped, and a gang goes whole
nodes: [{name: n, resources: {gpu: 8}}]
queues: [{name: a, deserved: {gpu: 2}}, {name: b, deserved: {gpu: 6}}]
jobs:
  - {name: elastic, queue: a, replicas: 4, min_replicas: 2, requests: {gpu: 1}}
  - {name: gang, queue: a, replicas: 4, requests: {gpu: 1}}
  - {name: first, queue: b, submit: 1, requests: {gpu: 2}}
  - {name: second, queue: b, submit: 2, requests: {gpu: 3}}
expect:
  - {at: 1, running: {elastic: 2, gang: 4, first: 1}}
  - {at: 2, running: {elastic: 3, gang: 0, second: 1}}
---
name: nobody is evicted if that would not be enough
nodes: [{name: n, resources: {gpu: 4}}]
queues: [{name: a, deserved: {gpu: 0}}, {name: b, deserved: {gpu: 4}}]
jobs:
  - {name: pinned, queue: a, preemptible: false, requests: {gpu: 1}}
  - {name: loose, queue: a, requests: {gpu: 3}}
  - {name: owner, queue: b, submit: 1, requests: {gpu: 4}}
expect: [{at: 1, running: {owner: 0}, evictions: {loose: 0}}]
---
name: no policy keeps both work-conserving and share-reclaimable
about: >-
  Each job shares a token with both jobs of the other queue, so one queue runs at a time, and to waste nothing it runs
  both its jobs. Then it borrows, and the other queue's small job may take its place. That would never end, so a job
  that has reclaimed and been evicted in one instant waits for the next, and the auditor excuses it until then.
nodes: [{name: n, resources: {gpu: 8, x/w: 1, x/x: 1, x/y: 1, x/z: 1}}]
queues: [{name: a, deserved: {gpu: 1}}, {name: b, deserved: {gpu: 1}}]
jobs:
  - {name: a-big, queue: a, requests: {gpu: 2, x/w: 1, x/x: 1}}
  - {name: a-small, queue: a, requests: {gpu: 1, x/y: 1, x/z: 1}}
  - {name: b-big, queue: b, submit: 1, requests: {gpu: 2, x/w: 1, x/y: 1}}
  - {name: b-small, queue: b, submit: 1, requests: {gpu: 1, x/x: 1, x/z: 1}}
expect:
  - {at: 1, queue_running: {a: 2, b: 0}, evictions: {a-small: 1, b-small: 1}}
  - {holds: [work-conserving, share-reclaimable, no-livelock]}
  - {policy: greedy, holds: [work-conserving], violates: [share-reclaimable]}
---
name: a gang is not admitted because its cap would skip the task that strands it
nodes: [{name: n, resources: {gpu: 4}}]
queues: [{name: q, capability: {gpu: 2}}]
jobs:
  - name: mixed
    queue: q
    min_replicas: 2
    tasks: [{name: big, requests: {gpu: 4}}, {name: small, replicas: 2, requests: {gpu: 1}}]
expect: [{at: 0, admitted: {mixed: false}}]
---
name: idle quota is lent by weight, whatever else a borrower has waiting
nodes: [{name: n, resources: {gpu: 12, cpu: 90}}]
queues: [{name: a}, {name: b}, {name: away}]
jobs:
  - {name: a, count: 12, queue: a, requests: {gpu: 1}}
  - {name: b, count: 12, queue: b, requests: {gpu: 1}}
  - {name: cpu, queue: b, requests: {cpu: 1}}
expect: [{at: 0, queue_running: {a: 6, b: 7}}]
