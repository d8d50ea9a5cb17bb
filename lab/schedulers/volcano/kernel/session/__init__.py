"""Jobs, pods, nodes and queues as the scheduler sees them. Volcano rebuilds this in each cycle; the lab updates it."""
