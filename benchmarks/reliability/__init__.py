"""Evidence that nothing is lost under faults and load. See docs/benchmarks/reliability.md."""
