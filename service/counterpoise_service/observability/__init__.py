"""The server's own log and Prometheus metrics."""
