"""Long work: its queue, its kinds, and the worker that does it."""
