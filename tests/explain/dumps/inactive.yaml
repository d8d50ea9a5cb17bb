apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: n0
    uid: a5a3ef74-6810-431c-a659-8dcd187b211a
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
    uid: f32e490a-ffb0-4d29-8ab2-34602c30f69f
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
    uid: 356a01e0-6989-4111-b077-75df218524bf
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
    uid: e6b9e228-2342-470b-b892-963ea6e11e2a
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
  metadata: {name: vision, uid: e98befc0-49eb-45e0-9849-5bd25dabad73, creationTimestamp: '2026-12-30T08:00:00Z'}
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
  metadata: {name: gpu, uid: 6f53c8b1-5574-43ca-9806-bf95c14fd05c, creationTimestamp: '2026-12-30T08:00:00Z', namespace: vision}
  spec: {clusterQueue: vision}
- apiVersion: kueue.x-k8s.io/v1beta1
  kind: ClusterQueue
  metadata: {name: speech, uid: b32cc13b-75ee-4bae-bc89-35da55dd0f41, creationTimestamp: '2026-12-30T08:00:00Z'}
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
  metadata: {name: gpu, uid: 85c0e6e0-19e9-48df-a21c-e8a32e3f9af0, creationTimestamp: '2026-12-30T08:00:00Z', namespace: speech}
  spec: {clusterQueue: speech}
- apiVersion: kubeflow.org/v1
  kind: PyTorchJob
  metadata:
    name: s1
    uid: ac978211-d3ca-4a1b-8cf4-eca93ee45cb9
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
    uid: 81df28e8-f36a-439d-842d-a554fceb1273
    creationTimestamp: '2026-12-30T08:00:00Z'
    ownerReferences:
    - {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: s1, uid: ac978211-d3ca-4a1b-8cf4-eca93ee45cb9, controller: true}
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
    uid: e64dd658-50bd-4e91-a62b-802718d1bf91
    creationTimestamp: '2026-12-30T08:00:00Z'
    ownerReferences:
    - {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: s1, uid: ac978211-d3ca-4a1b-8cf4-eca93ee45cb9, controller: true}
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
    uid: 4e454c2a-c763-416b-8b46-60239b026a83
    creationTimestamp: '2026-12-30T08:00:00Z'
    ownerReferences:
    - {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: s1, uid: ac978211-d3ca-4a1b-8cf4-eca93ee45cb9, controller: true}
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
    uid: 92651d62-1c12-4213-9c9d-eebcadbccb82
    creationTimestamp: '2026-12-30T10:00:00Z'
    labels: {kueue.x-k8s.io/queue-name: gpu}
    namespace: vision
  spec:
    runPolicy: {suspend: true}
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
    - {type: Suspended, status: 'True', lastTransitionTime: '2026-12-30T10:00:00Z'}
- apiVersion: kueue.x-k8s.io/v1beta1
  kind: Workload
  metadata:
    name: pytorchjob-mine-1a2b3
    uid: 45cc9dcd-9c79-4ff8-8eef-1886ac7ad31f
    creationTimestamp: '2026-12-30T10:00:00Z'
    ownerReferences:
    - {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: mine, uid: 92651d62-1c12-4213-9c9d-eebcadbccb82, controller: true}
    namespace: vision
  spec:
    active: false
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
    conditions:
    - {type: QuotaReserved, status: 'False', reason: Pending, message: The workload is deactivated, lastTransitionTime: '2026-12-30T10:00:00Z'}
