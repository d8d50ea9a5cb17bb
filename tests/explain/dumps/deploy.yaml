apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: n0
    uid: 245be148-7636-4647-a495-749010463bb1
    creationTimestamp: '2026-12-30T08:00:00Z'
    labels: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3, kubernetes.io/hostname: n0, topology.kubernetes.io/zone: a}
  spec:
    taints:
    - {key: nvidia.com/gpu, value: present, effect: NoSchedule}
  status:
    allocatable: {cpu: '190', memory: 1900Gi, nvidia.com/gpu: '8', pods: '110'}
    conditions:
    - {type: Ready, status: 'True'}
- apiVersion: v1
  kind: Node
  metadata:
    name: n1
    uid: d23ea017-ea12-43fa-87ec-e77bf33d3ea6
    creationTimestamp: '2026-12-30T08:00:00Z'
    labels: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3, kubernetes.io/hostname: n1, topology.kubernetes.io/zone: a}
  spec:
    taints:
    - {key: nvidia.com/gpu, value: present, effect: NoSchedule}
  status:
    allocatable: {cpu: '190', memory: 1900Gi, nvidia.com/gpu: '8', pods: '110'}
    conditions:
    - {type: Ready, status: 'True'}
- apiVersion: v1
  kind: Node
  metadata:
    name: n2
    uid: c8337114-9a9b-4a2e-be89-9b97c9645f1d
    creationTimestamp: '2026-12-30T08:00:00Z'
    labels: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3, kubernetes.io/hostname: n2, topology.kubernetes.io/zone: a}
  spec:
    taints:
    - {key: nvidia.com/gpu, value: present, effect: NoSchedule}
  status:
    allocatable: {cpu: '190', memory: 1900Gi, nvidia.com/gpu: '8', pods: '110'}
    conditions:
    - {type: Ready, status: 'True'}
- apiVersion: v1
  kind: Node
  metadata:
    name: n3
    uid: 3bcb615c-dcef-4dbf-8301-1a82e2dd9b12
    creationTimestamp: '2026-12-30T08:00:00Z'
    labels: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3, kubernetes.io/hostname: n3, topology.kubernetes.io/zone: a}
  spec:
    taints:
    - {key: nvidia.com/gpu, value: present, effect: NoSchedule}
  status:
    allocatable: {cpu: '190', memory: 1900Gi, nvidia.com/gpu: '8', pods: '110'}
    conditions:
    - {type: Ready, status: 'True'}
- apiVersion: kueue.x-k8s.io/v1beta1
  kind: ResourceFlavor
  metadata: {name: h100, uid: 04b153b5-ade0-403c-bb0d-26201f0da08a, creationTimestamp: '2026-12-30T08:00:00Z'}
  spec:
    nodeLabels: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3}
- apiVersion: kueue.x-k8s.io/v1beta1
  kind: ClusterQueue
  metadata: {name: vision, uid: a721a3c2-80e5-41b2-b474-32a6fcd86f7f, creationTimestamp: '2026-12-30T08:00:00Z'}
  spec:
    namespaceSelector: {}
    cohort: org
    preemption: {reclaimWithinCohort: Any, withinClusterQueue: LowerPriority}
    resourceGroups:
    - coveredResources: [cpu, memory, nvidia.com/gpu]
      flavors:
      - name: h100
        resources:
        - {name: cpu, nominalQuota: 300}
        - {name: memory, nominalQuota: 3000Gi}
        - {name: nvidia.com/gpu, nominalQuota: 16}
- apiVersion: kueue.x-k8s.io/v1beta1
  kind: LocalQueue
  metadata: {name: gpu, uid: 7c95d707-0f67-4ef2-a6e9-ef47ce2202a6, creationTimestamp: '2026-12-30T08:00:00Z', namespace: vision}
  spec: {clusterQueue: vision}
- apiVersion: kueue.x-k8s.io/v1beta1
  kind: ClusterQueue
  metadata: {name: speech, uid: 7ccd4747-51cc-49c5-b380-92a68ebcc1e7, creationTimestamp: '2026-12-30T08:00:00Z'}
  spec:
    namespaceSelector: {}
    cohort: org
    preemption: {reclaimWithinCohort: Any, withinClusterQueue: LowerPriority}
    resourceGroups:
    - coveredResources: [cpu, memory, nvidia.com/gpu]
      flavors:
      - name: h100
        resources:
        - {name: cpu, nominalQuota: 300}
        - {name: memory, nominalQuota: 3000Gi}
        - {name: nvidia.com/gpu, nominalQuota: 16}
- apiVersion: kueue.x-k8s.io/v1beta1
  kind: LocalQueue
  metadata: {name: gpu, uid: 7b65d7f6-a88c-4368-94b3-c586e078422a, creationTimestamp: '2026-12-30T08:00:00Z', namespace: speech}
  spec: {clusterQueue: speech}
- apiVersion: v1
  kind: Pod
  metadata:
    name: llama-serve-5d9-0
    uid: 2d74395d-291a-4bf4-b07f-cd346be772e3
    creationTimestamp: '2026-12-30T08:00:00Z'
    ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: llama-serve-5d9, uid: 70a9cf84-0759-4530-8026-f20e72e77fb1, controller: true}
    namespace: serving
  spec:
    tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
    containers:
    - name: m
      image: x
      resources:
        limits: {nvidia.com/gpu: '1'}
        requests: {cpu: '8', memory: 64Gi, nvidia.com/gpu: '1'}
    nodeName: n2
  status:
    phase: Running
    startTime: '2026-12-30T08:00:00Z'
    containerStatuses:
    - name: m
      state:
        running: {startedAt: '2026-12-30T08:00:00Z'}
- apiVersion: v1
  kind: Pod
  metadata:
    name: llama-serve-5d9-1
    uid: 9e601cbe-28e8-4415-b72b-58557a758b16
    creationTimestamp: '2026-12-30T08:00:00Z'
    ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: llama-serve-5d9, uid: 70a9cf84-0759-4530-8026-f20e72e77fb1, controller: true}
    namespace: serving
  spec:
    tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
    containers:
    - name: m
      image: x
      resources:
        limits: {nvidia.com/gpu: '1'}
        requests: {cpu: '8', memory: 64Gi, nvidia.com/gpu: '1'}
    nodeName: n3
  status:
    phase: Running
    startTime: '2026-12-30T08:00:00Z'
    containerStatuses:
    - name: m
      state:
        running: {startedAt: '2026-12-30T08:00:00Z'}
- apiVersion: kubeflow.org/v1
  kind: PyTorchJob
  metadata:
    name: s1
    uid: f5f12fb2-faf9-4b24-9c02-7ef450733cab
    creationTimestamp: '2026-12-30T08:00:00Z'
    labels: {kueue.x-k8s.io/queue-name: gpu}
    namespace: speech
  spec:
    runPolicy: {suspend: false}
    pytorchReplicaSpecs:
      Worker:
        replicas: 2
        template:
          spec:
            tolerations:
            - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            containers:
            - name: m
              image: x
              resources:
                limits: {nvidia.com/gpu: '8'}
                requests: {cpu: '8', memory: 64Gi, nvidia.com/gpu: '8'}
  status:
    conditions:
    - {type: Running, status: 'True', lastTransitionTime: '2026-12-30T08:00:00Z'}
- apiVersion: kueue.x-k8s.io/v1beta1
  kind: Workload
  metadata:
    name: pytorchjob-s1-1a2b3
    uid: bcc75418-4cab-4f22-9574-6c7158bb7fc9
    creationTimestamp: '2026-12-30T08:00:00Z'
    ownerReferences:
    - {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: s1, uid: f5f12fb2-faf9-4b24-9c02-7ef450733cab, controller: true}
    namespace: speech
  spec:
    active: true
    queueName: gpu
    priority: 100
    podSets:
    - name: worker
      count: 2
      template:
        spec:
          tolerations:
          - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
          containers:
          - name: m
            image: x
            resources:
              limits: {nvidia.com/gpu: '8'}
              requests: {cpu: '8', memory: 64Gi, nvidia.com/gpu: '8'}
  status:
    admission:
      clusterQueue: speech
      podSetAssignments:
      - name: worker
        count: 2
        flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}
    conditions:
    - {type: QuotaReserved, status: 'True', lastTransitionTime: '2026-12-30T08:00:00Z'}
    - {type: Admitted, status: 'True', lastTransitionTime: '2026-12-30T08:00:00Z'}
- apiVersion: v1
  kind: Pod
  metadata:
    name: s1-worker-0
    uid: 0e21d251-9ef3-48db-bafd-f3e5162df539
    creationTimestamp: '2026-12-30T08:00:00Z'
    ownerReferences:
    - {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: s1, uid: f5f12fb2-faf9-4b24-9c02-7ef450733cab, controller: true}
    namespace: speech
  spec:
    tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
    containers:
    - name: m
      image: x
      resources:
        limits: {nvidia.com/gpu: '8'}
        requests: {cpu: '8', memory: 64Gi, nvidia.com/gpu: '8'}
    nodeName: n0
  status:
    phase: Running
    startTime: '2026-12-30T08:00:00Z'
    containerStatuses:
    - name: m
      state:
        running: {startedAt: '2026-12-30T08:00:00Z'}
- apiVersion: v1
  kind: Pod
  metadata:
    name: s1-worker-1
    uid: 018c0cf4-4b01-4e6f-9e61-e93b9e6f663f
    creationTimestamp: '2026-12-30T08:00:00Z'
    ownerReferences:
    - {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: s1, uid: f5f12fb2-faf9-4b24-9c02-7ef450733cab, controller: true}
    namespace: speech
  spec:
    tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
    containers:
    - name: m
      image: x
      resources:
        limits: {nvidia.com/gpu: '8'}
        requests: {cpu: '8', memory: 64Gi, nvidia.com/gpu: '8'}
    nodeName: n1
  status:
    phase: Running
    startTime: '2026-12-30T08:00:00Z'
    containerStatuses:
    - name: m
      state:
        running: {startedAt: '2026-12-30T08:00:00Z'}
- apiVersion: kubeflow.org/v1
  kind: PyTorchJob
  metadata:
    name: mine
    uid: 873f3c58-4fdb-4f8a-b154-4dfcfe1f8b9b
    creationTimestamp: '2026-12-30T10:00:00Z'
    labels: {kueue.x-k8s.io/queue-name: gpu}
    namespace: vision
  spec:
    runPolicy: {suspend: false}
    pytorchReplicaSpecs:
      Worker:
        replicas: 1
        template:
          spec:
            tolerations:
            - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            containers:
            - name: m
              image: x
              resources:
                limits: {nvidia.com/gpu: '8'}
                requests: {cpu: '8', memory: 64Gi, nvidia.com/gpu: '8'}
  status:
    conditions:
    - {type: Created, status: 'True', lastTransitionTime: '2026-12-30T10:00:00Z'}
- apiVersion: kueue.x-k8s.io/v1beta1
  kind: Workload
  metadata:
    name: pytorchjob-mine-1a2b3
    uid: 31f7b70c-ef30-4cc2-aee8-2661ac4c12cb
    creationTimestamp: '2026-12-30T10:00:00Z'
    ownerReferences:
    - {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: mine, uid: 873f3c58-4fdb-4f8a-b154-4dfcfe1f8b9b, controller: true}
    namespace: vision
  spec:
    active: true
    queueName: gpu
    priority: 100
    podSets:
    - name: worker
      count: 1
      template:
        spec:
          tolerations:
          - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
          containers:
          - name: m
            image: x
            resources:
              limits: {nvidia.com/gpu: '8'}
              requests: {cpu: '8', memory: 64Gi, nvidia.com/gpu: '8'}
  status:
    admission:
      clusterQueue: vision
      podSetAssignments:
      - name: worker
        count: 1
        flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}
    conditions:
    - {type: QuotaReserved, status: 'True', lastTransitionTime: '2026-12-30T10:00:00Z'}
    - {type: Admitted, status: 'True', lastTransitionTime: '2026-12-30T10:00:00Z'}
- apiVersion: v1
  kind: Pod
  metadata:
    name: mine-worker-0
    uid: f122cd71-a052-4f57-864d-78abab9d42c8
    creationTimestamp: '2026-12-30T10:00:00Z'
    ownerReferences:
    - {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: mine, uid: 873f3c58-4fdb-4f8a-b154-4dfcfe1f8b9b, controller: true}
    namespace: vision
  spec:
    tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
    containers:
    - name: m
      image: x
      resources:
        limits: {nvidia.com/gpu: '8'}
        requests: {cpu: '8', memory: 64Gi, nvidia.com/gpu: '8'}
  status:
    phase: Pending
    conditions:
    - {type: PodScheduled, status: 'False', reason: Unschedulable, lastTransitionTime: '2026-12-30T10:00:00Z', message: '0/4
        nodes are available: 2 Insufficient nvidia.com/gpu, 2 node(s) had untolerated taint.'}
