# Add `actions` and `tiers`, as in volcano-scheduler.conf, to replace the defaults.
about: Volcano v1.15.1, with its default configuration.
scheduler: volcano
version: "1.15"
