"""What several schedulers use: backlogs, and the refusal of jobs that can never run."""
