"""Read what the caller passed as a matrix, and give the result back in the caller's own form."""
