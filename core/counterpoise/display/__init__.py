"""Results as people read them: in a few lines of text, in a notebook, and in a document."""
