"""What is particular to a search for classes."""
