"""A user's cluster for the fuzzer's tests."""

CLUSTER = """
nodes:
  - {name: a100, count: 13, resources: {cpu: 32, memory: 200Gi, gpu: 4, rdma/hca: 2}, gpu_model: A100}
  - {name: t4, resources: {cpu: 7500m, memory: 30Gi, gpu: 1, pods: 5}, gpu_model: T4}
queues:
  - {name: org, capability: {gpu: 40}}
  - {name: "[a|b]", parent: org, guarantee: {gpu: 8}, deserved: {gpu: 16, cpu: 100}, weight: 3}
  - {name: "no", parent: org, capability: {gpu: 12, rdma/hca: 5}, reclaimable: false}
  - {name: free}
changes:
  - {at: 10m, queue: org, set: {capability: {gpu: 20}}}
  - {at: 15m, remove_node: a100-0}
  - {at: 1h, add_node: {name: a100-0, resources: {cpu: 8, gpu: 8}, gpu_model: A100}}
"""
