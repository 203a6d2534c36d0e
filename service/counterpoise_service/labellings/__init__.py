"""Rounds of labelling: the rows of a mostly unlabelled dataset to label next."""
