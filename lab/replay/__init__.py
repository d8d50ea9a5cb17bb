"""Between tables and kernels: packs a trace into arrays, drives the scheduler and the auditor, and reads the outcome."""
