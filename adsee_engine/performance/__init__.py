"""What is working among the ads that have run."""
