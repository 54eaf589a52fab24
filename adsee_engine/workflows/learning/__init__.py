"""Read ads, train on them, and score them."""
