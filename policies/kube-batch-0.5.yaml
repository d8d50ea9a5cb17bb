# Add `actions` and `tiers`, as in volcano-scheduler.conf, to replace the defaults. Preempt and reclaim are not modelled.
about: kube-batch v0.5.0, with its default configuration.
scheduler: volcano
version: "kube-batch-0.5"
