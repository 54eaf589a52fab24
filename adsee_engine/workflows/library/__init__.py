"""Look into the stored ads, and remove them."""
