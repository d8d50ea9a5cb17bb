"""Ordered containers of integers, in tables of a fixed size."""
