"""The demo: made-up ads, clicks and a test."""
