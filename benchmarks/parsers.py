#!/usr/bin/env python3
"""Does any parser's time grow faster than its input? Each gets long runs of one or two scraps."""

import itertools
import random
import sys
import time

from timing import SCRIPTS, sealed

sys.path.extend([str(SCRIPTS), str(SCRIPTS.parent / "tests")])
from support.parsers import PARSERS

SIZE, GROWTH, PAIRS = 40_000, 4, 60


def seconds(parse, start, unit, size):
    text, started = start + unit * (size // len(unit)) + "x", time.process_time()
    parse(text)
    return time.process_time() - started


def growth(parse, start, unit):
    """Times under ten milliseconds are noise, and count as no growth."""
    small = seconds(parse, start, unit, SIZE)
    return seconds(parse, start, unit, SIZE * GROWTH) / small if small > 0.01 else 0


def main():
    with sealed():
        for name, (parse, scraps) in PARSERS.items():
            rng, pairs = random.Random(0), list(itertools.product(scraps, scraps))
            pairs = rng.sample(pairs, min(len(pairs), PAIRS))
            inputs = [*(("", each) for each in scraps), *pairs, *(("", first + second) for first, second in pairs)]
            worst = max((growth(parse, *each), each) for each in inputs)
            print(
                f"{name}: {GROWTH} times the input takes at most {max(worst[0], GROWTH):.0f} times as long {worst[1]}"
            )


if __name__ == "__main__":
    main()
