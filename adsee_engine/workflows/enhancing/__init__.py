"""Edit faces, by search or by hand, and study what the edits do."""
