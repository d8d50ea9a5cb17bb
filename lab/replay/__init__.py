"""Between tables and kernels: packs a trace, drives the scheduler and the auditor, and reads the outcome."""
