"""How typed columns become the matrix that learners take."""
