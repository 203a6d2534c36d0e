"""A table in the forms that measures need: arrays, samples, plain numbers and clauses."""
