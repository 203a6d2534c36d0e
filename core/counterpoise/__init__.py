"""Learning from tables whose interesting rows are rare, in the style of scikit-learn."""
