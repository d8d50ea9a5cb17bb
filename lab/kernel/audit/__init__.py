"""The auditor rebuilds the cluster from the inputs and the event log alone, and checks each event against it."""
