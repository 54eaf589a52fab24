"""The limits on what can be imported. Each is well above what ad platforms accept."""

from adsee_engine.errors import InputError

MAX_PIXELS = 80_000_000
MAX_CREATIVE_BYTES = 500_000_000
MAX_ZIP_BYTES = 4_000_000_000  # once unpacked
MAX_ZIP_FILES = 200_000
MAX_PACKING_RATIO = 200  # of a zip, workbook or gzip file
RATIO_COUNTS_FROM_BYTES = 50_000_000  # once unpacked

MAX_ANIMATION_FRAMES = 10_000
MAX_ANIMATION_PIXELS = 2_000_000_000  # in all frames together

MAX_VIDEO_PIXELS = 36_000_000  # in a frame: a little over 8K
MAX_VIDEO_FRAMES = 250_000  # over two hours at 30 a second
MAX_RESIZED_SECONDS = 180  # of a video that is given another format

# Tables.
MAX_TABLE_CELLS = 30_000_000  # of one that is held whole: about 2 GB as Python strings
WORKBOOK_BYTES = 400_000_000  # of memory to open any workbook,
WORKBOOK_BYTES_A_BYTE = 20  # and this much more for each byte that it unpacks to
MAX_EVENT_COMBINATIONS = 2_000_000  # of arm, ad, category, day and outcome, in a test's log
MAX_CLICK_LOG_ROWS = 20_000_000  # that differ from each other
MAX_CLICK_LOG_VALUES = 3_000_000  # in one column

# Flash and HTML5 banners.
MAX_BANNER_BYTES = 100_000_000  # once unpacked
MAX_BANNER_PIXELS = 10_000_000  # of its declared size
MAX_BANNER_FILES = 5_000
MAX_DRAWING_SECONDS = 30  # for an HTML5 banner
MAX_DRAWING_BYTES = 2_000_000_000  # of memory
MAX_FLASH_STEPS = 3_000_000  # to read it, and again to draw it; a step is about a microsecond

MIN_TRAINING_ADS = 30  # with counts
MIN_CREATIVES = 10  # among them, that are not near-copies of each other


def check_unpacked(size: int, packed: int, *, files: int = 1, name: str) -> None:
    if size > MAX_ZIP_BYTES or files > MAX_ZIP_FILES:
        raise _unpacks_past(f"{MAX_ZIP_BYTES // 10**9} GB or {MAX_ZIP_FILES:,} files", name)
    check_packing_ratio(size, packed, name=name)


def check_packing_ratio(size: int, packed: int, *, name: str) -> None:
    if size > max(RATIO_COUNTS_FROM_BYTES, MAX_PACKING_RATIO * packed):
        raise _unpacks_past(f"{MAX_PACKING_RATIO} times its own size", name)


def _unpacks_past(limit: str, name: str) -> InputError:
    return InputError(
        f"{name} unpacks to more than the limit of {limit}. "
        "If you trust it, unpack it yourself and use what it holds."
    )
