name: amdahl
about: With a serial share of 0.2, 6 pods run 3 times as fast as one, and 2 pods 5/3 times. So 100 s become 180.
policy: &amdahl {extends: strict, speedup: {serial: 0.2}}
nodes: [{name: n, resources: {cpu: 2, memory: 1Gi}}]
jobs: [{name: j, duration: 100, replicas: 6, min_replicas: 1, requests: {cpu: 1}}]
expect:
  - {at: 179.999, running: {j: 2}}
  - {at: 180.001, running: {j: 0}}
  - {policy: {<<: *amdahl, extends: volcano}, at: 179.999, running: {j: 2}}
  - {policy: {<<: *amdahl, extends: volcano}, at: 180.001, running: {j: 0}}
  - {policy: {<<: *amdahl, extends: edl, max_load: 1}, at: 179.999, running: {j: 2}}
  - {policy: {<<: *amdahl, extends: edl, max_load: 1}, at: 180.001, running: {j: 0}}
  - {policy: strict, at: 299.999, running: {j: 2}}
---
name: table
about: 3 pods lie between the points, at 2, and 12 beyond the last, at 4. Half the work takes 100 s, and the rest 50.
policy: {extends: fifo, speedup: {table: {1: 1, 5: 3, 8: 4}}}
nodes: [{name: n, resources: {cpu: 3}}]
jobs: [{name: j, duration: 100, replicas: 12, min_replicas: 1, requests: {cpu: 1}}]
changes: [{at: 100, add_node: {name: m, resources: {cpu: 9}}}]
expect:
  - {at: 149.999, running: {j: 12}}
  - {at: 150, running: {j: 0}}
