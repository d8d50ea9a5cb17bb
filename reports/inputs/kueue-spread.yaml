about: Kueue, with pods spread over the nodes as Kubernetes does by default.
extends: kueue
placement: spread
