"""Which values are rare, how well they are predicted, and decisions on passing a level."""
