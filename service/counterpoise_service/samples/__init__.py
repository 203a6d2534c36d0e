"""Generated tables to try the service on."""
