"""Videos: their frames, upright and in sRGB, their sound, and new ones made from them."""
