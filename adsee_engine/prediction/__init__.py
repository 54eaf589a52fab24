"""The click-rate predictor, the judges of an edit, and their evaluation."""
