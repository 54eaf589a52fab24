"""The click model: its logs, its training and its scores."""
