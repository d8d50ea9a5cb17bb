"""Volcano as plain data: its versions, and its configuration."""
