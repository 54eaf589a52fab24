"""What is in a video: cuts, motion, sound, faces, words and speech."""
