"""Open the workbook on standard input, as a script, and exit with 0 if that is safe.

calamine makes room for every cell between a sheet's corners, and aborts its whole process when it
cannot. Nothing of AdSEE is imported here, so that this starts in a few milliseconds.
"""

import io
import sys
from contextlib import suppress

from python_calamine import CalamineError, CalamineWorkbook


def fits(most_bytes: int, most_cells: int) -> bool:
    with suppress(ImportError, ValueError, OSError):  # Windows has no limits, or a lower one holds
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
        sheets = [book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names]
    except CalamineError as error:  # the real reading meets any other fault again, and names it
        return "limit exceeded" not in str(error)
    return all(sheet.height * sheet.width <= most_cells for sheet in sheets)


if __name__ == "__main__":
    sys.exit(not fits(*map(int, sys.argv[1:])))
