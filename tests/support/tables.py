"""Small traces that several tests read."""

TWIN = """
nodes:
  - {name: a, count: 2, resources: {cpu: 8, gpu: 2, example.com/nic: 1}, gpu_model: A, labels: {zone: x}}
  - {name: b, resources: {cpu: 8, gpu: 4, pods: 3}, gpu_model: B}
queues: [{name: top, capability: {gpu: 6}}, {name: q, parent: top, weight: 2, guarantee: {gpu: 1}}]
jobs:
  - {name: snap, duration: 30, replicas: 2, requests: {gpu: 0.5}, placed: {b: 2}}
  - name: ps
    queue: q
    submit: 1
    duration: 50
    min_replicas: 2
    tasks:
      - {name: p, requests: {cpu: 2, example.com/nic: 1}, node_selector: {zone: x}}
      - {name: w, replicas: 8, min_replicas: 1, requests: {gpu: 1}, gpu_models: [A, B]}
  - {name: endless, queue: q, submit: 2, requests: {cpu: 1}}
changes:
  - {at: 10, queue: top, set: {capability: {gpu: 8}}}
  - {at: 20, remove_node: a-1}
  - {at: 25, add_node: {name: c, resources: {gpu: 4}, gpu_model: B}}
  - {at: 40, cancel: endless}
"""


RUNS = """id,team,created,runtime,num_gpus,mem
a,bio,2024-03-15 00:00:00,1.5,1,2
b,geo,2024-03-02 12:30:00,1200,0.5,4
"""
