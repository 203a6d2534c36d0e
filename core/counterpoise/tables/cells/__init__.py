"""What one cell holds: a number, a date, a label or a missing value."""
