apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: n0
    uid: 0b8208eb-ed03-4f63-bf67-61f6a782ecad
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
    uid: 5acda302-0284-4cf1-8851-f867df901e8a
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
    uid: 0fe490ad-23bb-4534-911e-074d63d70b47
    creationTimestamp: '2026-12-30T08:00:00Z'
    labels: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3, kubernetes.io/hostname: n2, topology.kubernetes.io/zone: a}
  spec:
    taints:
    - {key: nvidia.com/gpu, value: present, effect: NoSchedule}
    - {key: node.kubernetes.io/unreachable, effect: NoSchedule}
  status:
    allocatable: {cpu: '190', memory: 1900Gi, nvidia.com/gpu: '8', pods: '110'}
    conditions:
    - {type: Ready, status: Unknown}
- apiVersion: v1
  kind: Node
  metadata:
    name: n3
    uid: caa2ea50-f556-41af-9b4d-83f087344955
    creationTimestamp: '2026-12-30T08:00:00Z'
    labels: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3, kubernetes.io/hostname: n3, topology.kubernetes.io/zone: a}
  spec:
    taints:
    - {key: nvidia.com/gpu, value: present, effect: NoSchedule}
    - {key: node.kubernetes.io/unreachable, effect: NoSchedule}
  status:
    allocatable: {cpu: '190', memory: 1900Gi, nvidia.com/gpu: '8', pods: '110'}
    conditions:
    - {type: Ready, status: Unknown}
- apiVersion: kueue.x-k8s.io/v1beta1
  kind: ResourceFlavor
  metadata: {name: h100, uid: 04b153b5-ade0-403c-bb0d-26201f0da08a, creationTimestamp: '2026-12-30T08:00:00Z'}
  spec:
    nodeLabels: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3}
- apiVersion: kueue.x-k8s.io/v1beta1
  kind: ClusterQueue
  metadata: {name: vision, uid: c5436db1-40ef-492e-9805-51af64fa31e1, creationTimestamp: '2026-12-30T08:00:00Z'}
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
  metadata: {name: gpu, uid: 9ea91e53-3581-4ec9-822e-7fede89e484b, creationTimestamp: '2026-12-30T08:00:00Z', namespace: vision}
  spec: {clusterQueue: vision}
- apiVersion: kueue.x-k8s.io/v1beta1
  kind: ClusterQueue
  metadata: {name: speech, uid: 45746ee9-4018-45de-87ff-71b78e7e3bbb, creationTimestamp: '2026-12-30T08:00:00Z'}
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
  metadata: {name: gpu, uid: be1f4a93-81f3-43b2-8e67-b92a2c45c570, creationTimestamp: '2026-12-30T08:00:00Z', namespace: speech}
  spec: {clusterQueue: speech}
- apiVersion: kubeflow.org/v1
  kind: PyTorchJob
  metadata:
    name: s1
    uid: fcdd07a5-86a6-4232-b293-de943324a4be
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
    uid: ec4f01f6-b529-478a-a179-086eed43e2b5
    creationTimestamp: '2026-12-30T08:00:00Z'
    ownerReferences:
    - {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: s1, uid: fcdd07a5-86a6-4232-b293-de943324a4be, controller: true}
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
    uid: 1d583d02-5448-4eae-a2c7-a32053a160a8
    creationTimestamp: '2026-12-30T08:00:00Z'
    ownerReferences:
    - {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: s1, uid: fcdd07a5-86a6-4232-b293-de943324a4be, controller: true}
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
    uid: fdbb1d6f-e2d9-4d27-815e-3c6032524d15
    creationTimestamp: '2026-12-30T08:00:00Z'
    ownerReferences:
    - {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: s1, uid: fcdd07a5-86a6-4232-b293-de943324a4be, controller: true}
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
    uid: 2e110b22-b997-4d0a-9a22-4c9caf97ccab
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
    uid: 481b9f2d-371b-476c-b1e2-801a7fedcd82
    creationTimestamp: '2026-12-30T10:00:00Z'
    ownerReferences:
    - {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: mine, uid: 2e110b22-b997-4d0a-9a22-4c9caf97ccab, controller: true}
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
    uid: 6f3e6a85-852a-4db9-b419-7443e3af8ddc
    creationTimestamp: '2026-12-30T10:00:00Z'
    ownerReferences:
    - {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: mine, uid: 2e110b22-b997-4d0a-9a22-4c9caf97ccab, controller: true}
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
