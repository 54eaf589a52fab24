"""Long work: its queue and workers, short questions, and one map for here or a cluster."""
