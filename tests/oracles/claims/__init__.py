"""The number that a claim is about, found from a certificate's JSON alone, by brute force."""

from functools import reduce
from operator import or_

import numpy as np

from oracles.claims import classes, costs, events, formulas, laws, lemmas, networks
from oracles.claims.ranges import OutOfReach

ORACLES = reduce(or_, (module.QUANTITIES for module in (classes, costs, events, formulas, laws, lemmas, networks)))


def true_range(question):
    """Two numbers that hold the quantity, or None. A question is a claim with records in place of names in `of`."""
    if question["quantity"] not in ORACLES:
        return None
    try:
        with np.errstate(over="raise", divide="ignore", invalid="ignore"):
            return ORACLES[question["quantity"]](question, *question["of"])
    except (OutOfReach, OverflowError, FloatingPointError):
        return None
