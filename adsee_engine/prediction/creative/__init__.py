"""Predict an ad's click rate from its picture, headline and category."""
