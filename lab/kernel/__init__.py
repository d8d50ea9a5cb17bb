"""Everything that Numba compiles: arrays in, arrays out, no Polars and no text."""
