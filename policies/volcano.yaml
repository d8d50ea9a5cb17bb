# The actions and tiers are those that Volcano's installer writes. `-p volcano-scheduler.conf` takes your own as it is.
about: The newest Volcano that is modelled, v1.15.1, with its default configuration.
scheduler: volcano
version: "1.15"
switches: {}  # single behaviours of other versions, like {admit_dims: all}
