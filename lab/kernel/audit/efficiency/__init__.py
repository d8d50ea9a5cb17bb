"""The efficiency invariants. Each is reported only with a witness, which the auditor tries out on its books."""
