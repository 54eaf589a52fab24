"""Start the dashboard, and say who may use it."""
