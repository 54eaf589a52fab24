"""What each ad platform calls things, as data."""
