"""Runs, benchmarks, sweeps and training, with their statistics."""
