"""A package, so that the benchmarks can import the fixtures."""
