"""Speed and memory of the resamplers."""
