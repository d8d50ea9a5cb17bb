"""Jobs, pods, nodes and queues as the scheduler sees them. Volcano builds this in each cycle; the lab keeps it."""
