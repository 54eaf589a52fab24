"""AdSEE as published. The settings name these parts, and no other module knows of them."""
