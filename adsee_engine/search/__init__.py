"""The genetic search for an ad's best variant, and its verdict."""
