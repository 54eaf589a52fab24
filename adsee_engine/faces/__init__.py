"""Find, align, measure and identify faces."""
