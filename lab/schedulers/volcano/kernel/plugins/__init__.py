"""One module for each plugin, and `quotas.py` for what proportion and capacity have in common."""
