"""Benchmarks on real data. docs/performance.md and docs/validation.md say how to run them."""
