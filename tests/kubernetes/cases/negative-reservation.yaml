name: negative-reservation
about: >-
  The cohort has 4 GPUs, of which queue a uses 3. Then a's borrowing limit is cut to 0, so it is 2 over. Its next job
  cannot preempt, and reserves what is left of its limit: -2. That lowers only a's own usage, and not the
  cohort's, so just one of b and c is admitted to the last GPU. Kueue v0.19.2 does the same.
policy: kueue
nodes:
  - {name: node, resources: {gpu: 8}}
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: default}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Cohort
    metadata: {name: org}
    spec:
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: default, resources: [{name: nvidia.com/gpu, nominalQuota: 3}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: a}
    spec:
      namespaceSelector: {}
      cohortName: org
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: default, resources: [{name: nvidia.com/gpu, nominalQuota: 1, borrowingLimit: 2}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      cohortName: org
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: default, resources: [{name: nvidia.com/gpu, nominalQuota: 0}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: c}
    spec:
      namespaceSelector: {}
      cohortName: org
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: default, resources: [{name: nvidia.com/gpu, nominalQuota: 0}]}]
jobs:
  - {name: running, queue: a, requests: {gpu: 3}}
  - {name: next, queue: a, submit: 20, requests: {gpu: 1}}
  - {name: of-b, queue: b, submit: 20, requests: {gpu: 1}}
  - {name: of-c, queue: c, submit: 20, requests: {gpu: 1}}
changes:
  - at: 10
    apply:
      - apiVersion: kueue.x-k8s.io/v1beta2
        kind: ClusterQueue
        metadata: {name: a}
        spec:
          namespaceSelector: {}
          cohortName: org
          resourceGroups:
            - coveredResources: [nvidia.com/gpu]
              flavors: [{name: default, resources: [{name: nvidia.com/gpu, nominalQuota: 1, borrowingLimit: 0}]}]
expect:
  - {at: 20, running: {running: 1, next: 0, of-b: 1, of-c: 0}}
  - {holds: [no-queue-overuse]}
