"""Face edits, which move the photo's own pixels by a mesh."""
