"""Speed, memory and quality beside peers. Run each as `uv run python -m benchmarks.NAME`."""
