"""One module for each screen, each with a `show()` function."""
