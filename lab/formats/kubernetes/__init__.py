"""Kubernetes manifests. `kinds.py` lists the kinds that are read, and `loader.py` makes rows of them."""
