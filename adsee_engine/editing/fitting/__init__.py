"""Fit the preview head, the encoder and the named directions on generated faces."""
