"""Which pipelines suit a table, from quick trial fits and from how they did on other tables."""
