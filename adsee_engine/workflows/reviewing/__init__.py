"""Approve edits, and export those that are approved."""
