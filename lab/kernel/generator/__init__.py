"""The fuzzer's small traces: drawn at random, mended into what a scheduler accepts, and packed as its inputs."""
