"""The catalogue of resamplers and learners."""
