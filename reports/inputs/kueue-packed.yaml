about: Kueue, with kube-scheduler told to fill the nodes whose GPUs are most in use.
extends: kueue
kube_scheduler: {strategy: MostAllocated, resources: {gpu: 5}}
