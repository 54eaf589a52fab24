"""HTML5 banners, read and drawn without running their scripts or fetching anything."""
