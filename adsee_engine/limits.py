"""The limits on what can be imported. Each is well above what ad platforms accept."""

MAX_PIXELS = 80_000_000
MAX_CREATIVE_BYTES = 500_000_000
MAX_ZIP_BYTES = 4_000_000_000  # once unpacked
MAX_ZIP_FILES = 200_000
MAX_PACKING_RATIO = 200  # of a zip, workbook or gzip file
RATIO_COUNTS_FROM_BYTES = 50_000_000  # once unpacked

MAX_ANIMATION_FRAMES = 10_000
MAX_ANIMATION_PIXELS = 2_000_000_000  # in all frames together

# Flash and HTML5 banners.
MAX_BANNER_BYTES = 100_000_000  # once unpacked
MAX_BANNER_PIXELS = 10_000_000  # of its declared size
MAX_BANNER_FILES = 5_000
MAX_DRAWING_SECONDS = 30  # for an HTML5 banner
MAX_DRAWING_BYTES = 2_000_000_000  # of memory
MAX_FLASH_STEPS = 3_000_000  # to read it, and again to draw it; a step is about a microsecond

MIN_TRAINING_ADS = 30  # with counts
