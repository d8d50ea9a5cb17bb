"""Synthetic traces."""
