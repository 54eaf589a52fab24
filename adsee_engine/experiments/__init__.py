"""A/B tests: logs in, a lift and a verdict out."""
