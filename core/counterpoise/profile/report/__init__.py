"""The whole profile: its figures, its findings in words, and its picture."""
