# Kueue admits whole jobs by quota, and Kubernetes then places their pods. `-p` also takes your own Configuration.
# `queue_defaults` has the rules for plain queues, as fields of a ClusterQueue's spec; `waitForPodsReady` is Kueue's own.
about: The newest Kueue that is modelled, v0.19.2, with its default configuration.
scheduler: kueue
placement: kube-scheduler  # with your KubeSchedulerConfiguration, if there is one; `lab list` shows the others
restart: resume  # or `scratch`: an evicted job loses its progress
restart_cost: 0  # time that a restarted job holds its GPUs before it makes progress again
