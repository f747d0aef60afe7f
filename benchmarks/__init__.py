"""The benchmark: `uv run python -m benchmarks`. See docs/performance.md."""
