"""Figures that say how hard the classes are to tell apart."""
