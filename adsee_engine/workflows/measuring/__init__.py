"""Measure lift, from files or from stored experiments."""
