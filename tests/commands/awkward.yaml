name: "An awkward one: $(date) 'q'"
about: "Nothing here is valid in Kubernetes.\nexit 1\u2028kind: Pod"
nodes:
  - {name: GPU_Box, count: 2, gpu_model: A100 80GB, labels: {"zone name": "east/1", "on": "y"}, resources: {cpu: 8, memory: 1000001, gpu: 2, tpu: 1.5}}
  - {name: "n", resources: {cpu: 2500m, memory: 4G, pods: 3}}
queues:
  - {name: Org, capability: {gpu: 3.5}, guarantee: {gpu: 1}}
  - {name: Team A, parent: Org, weight: 0, priority: -1, guarantee: {gpu: 1}}
  - {name: team-a, parent: Org, weight: 100000, deserved: {gpu: 9}, capability: {gpu: 2}}
  - {name: "1e3", state: closed}
jobs:
  - {name: Train_1, queue: Team A, duration: 10.001, user: "Zoë", requests: {gpu: 0.5, tpu: 0.5}, gpu_models: [A100 80GB], replicas: 3, min_replicas: 1}
  - {name: train-1, queue: team-a, submit: 0.25, duration: 0, priority: 2000000000, node_selector: {"zone name": "east/1", "on": "y"}, requests: {cpu: 1}}
  - {name: "訓練 🚀", queue: team-a, submit: 3, estimate: 1h, preemptible: false, priority: -3, requests: {gpu: 1}, placed: {GPU_Box-1: 1}}
  - {name: "17", queue: "1e3", submit: 2, requests: {cpu: 1}}
  - {name: "a/b'; echo \"x\"", submit: 9, duration: 5, requests: {cpu: 1}}
  - name: a-name-that-is-valid-but-leaves-no-room-for-the-names-of-its-pods
    submit: 1
    duration: 20
    tasks:
      - {name: Parameter Server, requests: {cpu: 1}}
      - {name: "null", replicas: 12, min_replicas: 0, requests: {cpu: 2}}
changes:
  - {at: 5, cancel: "a/b'; echo \"x\""}
  - {at: 6, queue: "1e3", set: {state: open}}
  - {at: 7, remove_node: GPU_Box-0}
  - {at: 7, add_node: {name: GPU_Box-0, resources: {cpu: 4, gpu: 1}}}
  - {at: 30, cancel: "訓練 🚀"}
  - {at: 31, cancel: "訓練 🚀"}
