"""Mutate valid certificates, and check that each mutant is rejected or still true.

Prints how many met each fate, and one line of JSON for each failure. The exit status is 1 if there is a failure.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from mutation.seeds import seeds
from mutation.trials import FAILURES, FATES, UNJUDGED, trials


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000, help="how many mutants to try")
    parser.add_argument("--start", type=int, default=0, help="the number of the first; each number fixes one mutant")
    options = parser.parse_args()
    numbers, counts, unjudged = range(options.start, options.start + options.count), Counter(), Counter()
    for number, trial in zip(numbers, trials(seeds(), numbers), strict=True):
        counts[trial.fate] += 1
        if trial.fate == UNJUDGED:
            unjudged[trial.detail] += 1
        if trial.fate in FAILURES:
            print(json.dumps({"number": number} | trial._asdict()), flush=True)
    for fate in FATES:
        print(f"{counts[fate]:>9,}  {fate}")
    print("With no oracle:", ", ".join(f"{name} {count}" for name, count in unjudged.most_common()) or "none")
    return int(any(counts[fate] for fate in FAILURES))


if __name__ == "__main__":
    sys.exit(main())
