"""What `lab capture` is made of: asking kubectl, cutting objects down to what the lab reads, and its files."""
