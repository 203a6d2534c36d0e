"""What every route shares: the caller, problems, paging, bodies and middleware."""
