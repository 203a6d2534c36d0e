"""The validation document of a model."""
