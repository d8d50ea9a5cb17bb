name: soft-taints-by-version
about: nodeorder scores PreferNoSchedule from Volcano 1.5. Without that score the emptier node wins.
nodes:
  - {name: big, resources: {cpu: 64, memory: 64Gi}, taints: [{key: spot, effect: PreferNoSchedule}]}
  - {name: small, resources: {cpu: 2, memory: 2Gi}}
jobs: [{name: a, requests: {cpu: 1, memory: 1Gi}}]
policy: &scores {scheduler: volcano, tiers: [{plugins: [{name: nodeorder}]}]}
expect:
  - {at: 0, nodes: {a: {small: 1}}}
  - {at: 0, policy: {<<: *scores, version: "1.5"}, nodes: {a: {small: 1}}}
  - {at: 0, policy: {<<: *scores, version: 0.4.2}, nodes: {a: {big: 1}}}
  - at: 0
    policy: {scheduler: volcano, tiers: [{plugins: [{name: nodeorder, arguments: {tainttoleration.weight: 0}}]}]}
    nodes: {a: {big: 1}}
---
name: preferred-affinity-by-version
about: Before 1.15 a node gets the weight of the term itself, here 1 times 2. From then on the best node gets 100 times 2.
nodes:
  - {name: big, resources: {cpu: 64, memory: 64Gi}}
  - {name: small, resources: {cpu: 2, memory: 2Gi}, labels: {zone: a}}
jobs:
  - name: a
    requests: {cpu: 1, memory: 1Gi}
    preferred_node_affinity: [{weight: 1, preference: {matchExpressions: [{key: zone, operator: In, values: [a]}]}}]
policy: &scores {scheduler: volcano, tiers: [{plugins: [{name: nodeorder}]}]}
expect:
  - {at: 0, nodes: {a: {small: 1}}}
  - {at: 0, policy: {<<: *scores, version: "1.14"}, nodes: {a: {big: 1}}}
---
name: filters-switched-off
about: Each argument of predicates lifts its own filter, and none lifts a cordon.
nodes:
  - {name: tainted, resources: {cpu: 1}, labels: {zone: a}, taints: [{key: k, effect: NoSchedule}]}
  - {name: elsewhere, resources: {cpu: 1}, labels: {zone: b}}
  - {name: cordoned, resources: {cpu: 1}, labels: {zone: a}, unschedulable: true}
jobs: [{name: a, replicas: 3, min_replicas: 1, requests: {cpu: 1}, node_selector: {zone: a}}]
policy: volcano
expect:
  - {at: 0, running: {a: 0}}
  - at: 0
    policy: {scheduler: volcano, name: taints-off, waive: &off {node-allowed: the filter is off}, tiers: [{plugins: [{name: predicates, arguments: {predicate.TaintTolerationEnable: false}}]}]}
    nodes: {a: {tainted: 1}}
  - at: 0
    policy: {scheduler: volcano, name: affinity-off, waive: *off, tiers: [{plugins: [{name: predicates, arguments: {predicate.NodeAffinityEnable: "false"}}]}]}
    nodes: {a: {elsewhere: 1}}
  - at: 0
    policy: {scheduler: volcano, name: quoted, version: "1.14", tiers: [{plugins: [{name: predicates, arguments: {predicate.NodeAffinityEnable: "false"}}]}]}
    running: {a: 0}
---
name: not-ready-by-version
about: Until 1.10 the cache leaves out a node that is not ready. Before 1.5 no toleration opens a cordoned node.
nodes:
  - {name: cordoned, resources: {cpu: 4}, unschedulable: true}
  - {name: down, resources: {cpu: 4}, ready: false}
queues: [{name: q}]
jobs: [{name: a, queue: q, replicas: 8, min_replicas: 1, requests: {cpu: 1}, tolerations: [{key: node.kubernetes.io/unschedulable, operator: Exists}]}]
policy: volcano
expect:
  - {at: 0, deserved: {q: {cpu: 8}}, running: {a: 4}}
  - {at: 0, policy: {scheduler: volcano, version: "1.10", tiers: [{plugins: [{name: predicates}, {name: proportion}]}]}, deserved: {q: {cpu: 4}}, running: {a: 4}}
  - {at: 0, policy: volcano-0.4.2, running: {a: 0}}
---
name: node-groups
about: >-
  A queue uses the groups that it names. An avoided group is allowed and comes last, a queue without an affinity
  inherits one, and a change of the parent's reaches the child.
nodes:
  - {name: avoided, resources: {cpu: 1}, labels: {volcano.sh/nodegroup-name: c}}
  - {name: second, resources: {cpu: 1}, labels: {volcano.sh/nodegroup-name: b}}
  - {name: first, resources: {cpu: 1}, labels: {volcano.sh/nodegroup-name: a}}
  - {name: forbidden, resources: {cpu: 1}, labels: {volcano.sh/nodegroup-name: d}}
  - {name: plain, resources: {cpu: 1}}
queues:
  - name: team
    affinity:
      nodeGroupAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [a, b, d]}
      nodeGroupAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution: [d]
        preferredDuringSchedulingIgnoredDuringExecution: [c]
  - {name: child, parent: team}
  - {name: other}
jobs:
  - {name: one, queue: child, requests: {cpu: 1}}
  - {name: two, queue: child, submit: 1, requests: {cpu: 1}}
  - {name: rest, queue: child, submit: 2, replicas: 3, min_replicas: 1, requests: {cpu: 1}}
  - {name: loose, queue: other, submit: 2, replicas: 2, min_replicas: 1, requests: {cpu: 1}}
changes:
  - {at: 9, queue: team, set: {affinity: {nodeGroupAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [d]}}}}
policy:
  scheduler: volcano
  tiers: [{plugins: [{name: nodegroup, enableHierarchy: true, arguments: {strict: false, enablePreferredOrder: true}}]}]
expect:
  - {at: 2, nodes: {one: {first: 1}, two: {second: 1}, rest: {avoided: 1}, loose: {plain: 1}}}
  - {at: 9, nodes: {rest: {avoided: 1, forbidden: 1}}}
  - at: 9
    policy: {scheduler: volcano, name: old, version: "1.12", tiers: [{plugins: [{name: nodegroup, enableHierarchy: true, arguments: {strict: false}}]}]}
    running: {one: 0, loose: 0}
