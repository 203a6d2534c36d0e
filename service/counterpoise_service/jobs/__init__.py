"""Long work: a row in SQL, claimed with a lease and run in a child process."""
