"""What a numeric target adds to the search."""
