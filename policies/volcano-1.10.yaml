# Add `actions` and `tiers`, as in volcano-scheduler.conf, to replace the defaults.
about: Volcano v1.10.2, with its default configuration, which has capacity in place of proportion.
scheduler: volcano
version: "1.10"
