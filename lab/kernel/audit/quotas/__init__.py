"""Kueue's quotas, judged at admission: by flavor, and up the tree of cohorts."""
