"""Online and batch scoring beside MLServer, BentoML and a pandas script."""
