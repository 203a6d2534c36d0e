"""A model after its launch: drift, true labels, live performance and refits."""
