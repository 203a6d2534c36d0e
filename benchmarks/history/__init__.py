"""History features: their quality on public logs, and their speed."""
