"""Benchmarks that time lakepact in turn with its peers. See docs/internals/benchmark-method.md."""
