# Add `actions` and `tiers`, as in volcano-scheduler.conf, to replace the defaults. Preempt and reclaim are not modelled.
about: Volcano v0.4.2, with its default configuration.
scheduler: volcano
version: "0.4.2"
