"""History in training: the columns of a log, the features that it gets, and what they gain."""
