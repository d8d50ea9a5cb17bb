apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: n0
    uid: bb2b79fe-e549-4781-a70a-37a8728ce8fd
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
    uid: 700f5033-f0d2-425b-b8f4-0643f14967df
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
    uid: 76c452ba-4192-4ff7-b77e-7e7cfbbe9914
    creationTimestamp: '2026-12-30T08:00:00Z'
    labels: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3, kubernetes.io/hostname: n2, topology.kubernetes.io/zone: a}
  spec:
    taints:
    - {key: nvidia.com/gpu, value: present, effect: NoSchedule}
    - {key: dedicated, value: serving, effect: NoSchedule}
  status:
    allocatable: {cpu: '190', memory: 1900Gi, nvidia.com/gpu: '8', pods: '110'}
    conditions:
    - {type: Ready, status: 'True'}
- apiVersion: v1
  kind: Node
  metadata:
    name: n3
    uid: 2dd98ed8-c91e-419e-9d79-f0de5e426982
    creationTimestamp: '2026-12-30T08:00:00Z'
    labels: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3, kubernetes.io/hostname: n3, topology.kubernetes.io/zone: a}
  spec:
    taints:
    - {key: nvidia.com/gpu, value: present, effect: NoSchedule}
    - {key: dedicated, value: serving, effect: NoSchedule}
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
  metadata: {name: vision, uid: 99bb0b25-4e6e-402a-a4d0-675b1943cbf1, creationTimestamp: '2026-12-30T08:00:00Z'}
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
  metadata: {name: gpu, uid: b7db8b50-1c6d-4bd8-b428-7da1f6206f43, creationTimestamp: '2026-12-30T08:00:00Z', namespace: vision}
  spec: {clusterQueue: vision}
- apiVersion: kueue.x-k8s.io/v1beta1
  kind: ClusterQueue
  metadata: {name: speech, uid: ca0db203-50a8-4b3f-9256-f783cc41b738, creationTimestamp: '2026-12-30T08:00:00Z'}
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
  metadata: {name: gpu, uid: 66517fb1-c3cd-46ee-9959-b0350d228bfb, creationTimestamp: '2026-12-30T08:00:00Z', namespace: speech}
  spec: {clusterQueue: speech}
- apiVersion: kubeflow.org/v1
  kind: PyTorchJob
  metadata:
    name: s1
    uid: c34a0713-a152-42f8-aae4-d646463d8d80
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
    uid: bd473c40-88a7-43b9-ac02-07674cbf5cc4
    creationTimestamp: '2026-12-30T08:00:00Z'
    ownerReferences:
    - {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: s1, uid: c34a0713-a152-42f8-aae4-d646463d8d80, controller: true}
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
    uid: 75073432-2076-4949-9378-6103fc089954
    creationTimestamp: '2026-12-30T08:00:00Z'
    ownerReferences:
    - {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: s1, uid: c34a0713-a152-42f8-aae4-d646463d8d80, controller: true}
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
    uid: 9c4935a0-bbce-447d-a6fc-aee5a6e94c32
    creationTimestamp: '2026-12-30T08:00:00Z'
    ownerReferences:
    - {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: s1, uid: c34a0713-a152-42f8-aae4-d646463d8d80, controller: true}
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
    uid: 55fc238d-1ecd-4470-96b0-6f330a0c9c58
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
    uid: 01041899-d6b2-435c-9e9f-ee5668760d31
    creationTimestamp: '2026-12-30T10:00:00Z'
    ownerReferences:
    - {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: mine, uid: 55fc238d-1ecd-4470-96b0-6f330a0c9c58, controller: true}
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
    uid: 7c3a13aa-f782-4b67-b077-2a4b506d7a4c
    creationTimestamp: '2026-12-30T10:00:00Z'
    ownerReferences:
    - {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: mine, uid: 55fc238d-1ecd-4470-96b0-6f330a0c9c58, controller: true}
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
