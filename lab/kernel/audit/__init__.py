"""The auditor. It rebuilds the cluster from the inputs and the event log alone, and judges every event against it."""
