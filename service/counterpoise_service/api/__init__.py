"""What every route shares: the caller, problems, paging and bodies."""
