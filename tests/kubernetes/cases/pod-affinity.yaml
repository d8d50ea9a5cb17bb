name: one-pod-a-node
about: A Job's pods avoid each other by the label that its controller adds. A node without the hostname label has its name.
policy: kueue
nodes:
- {name: n, count: 2, resources: {cpu: 8}}
manifests:
- apiVersion: batch/v1
  kind: Job
  metadata: {name: spread}
  spec:
    parallelism: 3
    template:
      spec:
        containers: [{name: main, resources: {requests: {cpu: 1}}}]
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {}, matchLabelKeys: [batch.kubernetes.io/job-name]}
expect:
- {at: 0, running: {spread: 2}}
