"""The limits on what can be imported. Each is well above what ad platforms accept."""

MAX_PIXELS = 80_000_000
MAX_CREATIVE_BYTES = 500_000_000
MAX_ZIP_BYTES = 4_000_000_000  # once unpacked
MAX_ZIP_FILES = 200_000

MIN_TRAINING_ADS = 30  # with counts
