"""Published findings, run again."""
