"""What actions work through: the statement that changes pods, and the lists and queues from which jobs come."""
