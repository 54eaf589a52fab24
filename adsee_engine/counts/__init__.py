"""A report as dated counts, and how new counts meet stored ones."""
