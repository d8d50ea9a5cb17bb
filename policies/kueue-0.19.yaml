# The same as `kueue`, under a name that will keep its meaning.
about: Kueue v0.19.2 with its default configuration.
extends: kueue
version: "0.19"
