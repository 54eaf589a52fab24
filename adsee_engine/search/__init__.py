"""The genetic search for the best edit, and its verdict."""
