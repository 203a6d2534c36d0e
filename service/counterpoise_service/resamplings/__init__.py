"""New datasets made by a resampler."""
