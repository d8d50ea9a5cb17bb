"""The efficiency invariants. Each is reported only with a witness, which the auditor finds by trying it on its books."""
