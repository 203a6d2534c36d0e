"""The SQL database, which holds everything that the service knows."""
