# Add `actions` and `tiers`, as in volcano-scheduler.conf, to replace the defaults.
about: Volcano v1.14.4, with its default configuration.
scheduler: volcano
version: "1.14"
