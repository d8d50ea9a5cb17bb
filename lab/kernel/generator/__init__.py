"""Generates the fuzzer's cases: draws each at random, makes it valid, and packs it as a scheduler's inputs."""
