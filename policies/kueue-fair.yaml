# Queues that borrow least for their weight go first, and may preempt those that borrow more.
about: Kueue v0.19.2 with fair sharing.
extends: kueue
fairSharing:
  preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]  # or one of them
