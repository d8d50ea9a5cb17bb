"""Writes a scenario as manifests that a cluster accepts, and that the readers turn into the same run."""
