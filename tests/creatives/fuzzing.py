"""Feed mutated Flash files, and any creatives named, to the reader, under caps on memory and time.

python -m tests.creatives.fuzzing CASES [FILE...]
"""

import json
import random
import resource
import signal
import sys
import time
import warnings
from collections import Counter
from pathlib import Path

from adsee_engine.creatives import decode
from adsee_engine.creatives.creative import signature_of
from adsee_engine.creatives.flash.movie import unpack
from adsee_engine.errors import InputError
from tests.creatives.banners import full_movie, recompressed

MEMORY_BYTES, SECONDS = 1_500_000_000, 20
EXTREMES = (b"\0", b"\xff", b"\x7f", b"\x80", b"\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\0")


def mutated(data, chance):
    """Flash mostly after unpacking, or nearly every mutation would only spoil the compression."""
    packed = chance.random() < 0.1 or signature_of(data) != "SWF"
    body = bytearray(data if packed else unpack(data, ""))
    for _ in range(chance.choice((1, 1, 2, 4, 16))):
        place = chance.randrange(min(len(body), chance.choice((16, 2000, 10**9, 10**9))) or 1)
        other, kind = chance.randrange(len(body) or 1), chance.random()
        if kind < 0.05:
            del body[place : place + chance.choice((1, 8, 10**9))]
        elif kind < 0.1:
            body[place:place] = body[other : other + 64]
        else:
            new = chance.choice(EXTREMES) if kind < 0.5 else chance.randbytes(1)
            body[place : place + len(new)] = new
    header = b"" if packed else b"FWS" + data[3:4] + (len(body) + 8).to_bytes(4, "little")
    return header + bytes(body)


def fuzz(cases, files):
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    warnings.simplefilter("error", RuntimeWarning)
    built = [recompressed(full_movie(), signature) for signature in ("FWS", "CWS", "ZWS")]
    real, outcomes, slowest = [file.read_bytes() for file in files], Counter(), 0.0
    for case in range(cases):
        chance, start = random.Random(case), time.process_time()
        data = mutated(chance.choice(real if real and case % 2 else built), chance)
        signal.setitimer(signal.ITIMER_PROF, SECONDS)  # ends the process
        try:
            decode(data, name="ad.swf")
            outcomes["read"] += 1
        except InputError:
            outcomes["refused"] += 1
        except Exception as error:
            error.add_note(f"In case {case}.")
            raise
        slowest = max(slowest, time.process_time() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {**outcomes, "slowest_seconds": round(slowest, 2), "peak_rss": peak}


if __name__ == "__main__":
    print(json.dumps(fuzz(int(sys.argv[1]), map(Path, sys.argv[2:]))))
