"""Checks admissions against quotas by flavor, up the tree of cohorts."""
