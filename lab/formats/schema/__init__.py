"""The parts of the JSON Schemas."""
