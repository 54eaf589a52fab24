"""What a change earns: from the ads that ran side by side, and from A/B tests."""
