"""Compare `prove` with cvc5 on seeded piecewise-linear statements: `python scripts/random_lemmas.py --count 2000`."""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

import exactgen as eg

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from oracles.piecewise import statement


def agrees(drawn):
    """The verdict is cvc5's, its certificate verifies, and cvc5 confirms a counterexample."""
    found = eg.prove(drawn.text())
    if found.verdict != ("proved" if drawn.is_true else "refuted"):
        return False
    (claim,) = eg.verify(json.loads(json.dumps(found.certificate))).claims
    return claim.bounds == int(drawn.is_true) and (drawn.is_true or drawn.can_fail(found.counterexample))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first statement")
    args, counts = parser.parse_args(), Counter()
    for number in range(args.first, args.first + args.count):
        if not (is_right := agrees(drawn := statement(number))):
            print(f"# statement {number} is {drawn.is_true}\n{drawn.text()}", flush=True)
        counts[f"{drawn.is_true}{' by 10^-30' * drawn.is_close}: {'agreed' if is_right else 'NOT AGREED'}"] += 1
    print(*(f"{count:6,} {kind}" for kind, count in sorted(counts.items())), sep="\n")
    return any("NOT" in kind for kind in counts)


if __name__ == "__main__":
    sys.exit(main())
