"""After the launch: true labels, drift, refits, metrics and logs."""
