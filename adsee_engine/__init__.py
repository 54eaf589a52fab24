"""AdSEE: learn what earns clicks, edit faces subtly, and test the result."""
