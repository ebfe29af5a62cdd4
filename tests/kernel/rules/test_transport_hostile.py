"""The transport rules on awkward laws whose distance is known, and on small witnesses that ask for much."""

import random
import tracemalloc
from fractions import Fraction as F

import numpy as np
import pytest
from faults.transport import SHEET, SQUARE, UNIT, between, points

import inner as eg
from format_1 import certificate, histogram, law, network, shipped
from oracles import line

GROUNDS = ("l2", "l1", "linf")
SCALES = [F(1), F(1, 10**100), F(10**100), F(2**62 + 1, 3)]


def awkward_distance(chance):
    """A certificate on two laws that vary along one axis and share the others, and its value under every norm."""
    scale, offset = chance.choice(SCALES), chance.choice([0, *SCALES])
    others, rule = chance.randrange(3), chance.choice(["flux", "pieces", "raster"])

    def places(count):
        pool = [F(k, 8) for k in range(9)] + [F(1, 2) + F(1, 2**k) for k in (18, 31, 61, 200)]
        return [offset + scale * x for x in sorted(chance.sample(pool, count))]

    def masses(count):
        weights = [chance.choice([0, 1, 2, 3, 2**61, 10**40]) for _ in range(count - 1)] + [chance.choice([1, 2**61])]
        return weights, [F(weight, sum(weights)) for weight in weights]

    thin = [str(offset), str(offset + scale / 2**40)]

    def bars():
        cuts, (weights, shares) = places(4), masses(3)
        table = np.array(weights, dtype=object).reshape(3, *[1] * others).tolist()
        return histogram(table, list(map(str, cuts)), *[thin] * others), [
            (m, cuts[i : i + 2]) for i, m in enumerate(shares)
        ]

    def sheet():
        a, b = (scale * F(chance.randrange(3), 4) for _ in range(2))
        record = law(network(([[a, b]] + [[0, 0]] * others, [offset] * (1 + others))), UNIT, UNIT)
        return record, [(F(1, 2), [offset, offset + x, offset + a + b]) for x in (a, b)]

    def grid(cells):
        edges = [[str(offset + scale * F(k, cells)) for k in range(cells + 1)], *[thin] * others]
        flux = [chance.choice([0, 1, -(2**29), 2**29, chance.randrange(2**29)]) for _ in range(cells - 1)]
        ramp = [k * (2**30 // cells) for k in range(cells + 1) for _ in range(2**others)]
        return [
            {"rule": "flux", "edges": edges, "exponent": chance.choice([0, 30, 50, 58]), "flux": flux},
            {"rule": "potential", "edges": edges, "potential": ramp},
        ]

    (first, one), (second, two) = bars() if rule == "flux" else sheet(), bars()
    witnesses = grid(chance.choice([1, 2, 8]))
    if rule == "raster":
        box, cells = [[str(offset), str(offset + scale)], *[thin] * others], [chance.choice([1, 7, 64])] + [1] * others
        witnesses = [{"rule": "raster", "box": box, "cells": cells, "rest": witnesses}]
    if rule == "pieces":
        (first, one), (x,) = chance.choice([bars, sheet])(), places(1)
        second, two = points([x] + [offset] * others), [(F(1), [x])]
        shares = [int(mass * 2**60) for mass, _ in one if mass]
        plan = shipped(list(range(len(shares))), [0] * len(shares), shares, [0], [chance.choice([0, 2**70])])
        witnesses = [{"rule": "pieces", "rounds": []} | plan]
        if first["kind"] == "pushforward":
            witnesses[0] |= shipped([0], [0], [2**59], [0], [0])
    value, thickness = line.w1(one, two), 0 if rule == "flux" else others * scale / 2**40
    return certificate("w1", [first, second], *witnesses, ground=chance.choice(GROUNDS)), value, thickness


def test_awkward_laws_get_true_bounds():
    for number in range(150):
        found, value, thickness = awkward_distance(random.Random(number))
        lower, upper = (F(found["claims"][0][end]) for end in ("lower", "upper"))
        assert lower <= value + thickness and value <= upper, number


def peak_bytes(written):
    tracemalloc.start()
    try:
        eg.verify(written)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def repeated(count, head):
    return shipped([0] * count, [head] * count, [1] * count, [0], [0])


def test_shipments_times_axes_are_not_held_at_once():
    ends, flat = (points([x] * 200) for x in (0, 1)), network(([[0]] * 500, [0] * 500))
    assert peak_bytes(between(*ends, "0", "99999", {"rule": "plan", "precision": 4096} | repeated(200, 1))) < 5e6
    pieces = {"rule": "pieces", "rounds": []} | repeated(2000, 0)
    assert peak_bytes(between(SHEET | {"latent": [UNIT]}, points([1] * 500), "0", "999", pieces, network=flat)) < 5e6


@pytest.mark.parametrize(
    "written",
    [
        between(SQUARE, points([0, 0]), "0", "9", {"rule": "pieces", "rounds": [{"halve": []}] * 500} | repeated(0, 0)),
        between(*(histogram(np.ones(s, int).tolist()) for s in ((99, 9, 1), (1, 11, 99))), "0", "0", {"rule": "flux"}),
    ],
    ids=["empty rounds", "a large overlay of small tables"],
)
def test_work_is_paid_for(written, monkeypatch):
    eg.verify(written)
    monkeypatch.setattr("exactgen.kernel.limits.MAX_STEPS", 100_000)
    with pytest.raises(eg.LimitExceeded, match="too much work"):
        eg.verify(written)


def test_a_raster_has_fewer_pieces_in_more_dimensions(monkeypatch):
    def drawn(d):
        record = network(([[1]] + [[0]] * (d - 1), [0] * d))
        witness = {"rule": "raster", "box": [UNIT] * d, "cells": [80] + [1] * (d - 1), "rest": [{"rule": "moments"}]}
        return between(SHEET | {"latent": [UNIT]}, points([0] * d), "0", "9", witness, network=record)

    monkeypatch.setattr("exactgen.kernel.rules.grids.lattice.MAX_PIECES", 100)
    eg.verify(drawn(2))
    with pytest.raises(eg.LimitExceeded, match="pieces of a law"):
        eg.verify(drawn(5))


def test_a_long_denominator_is_not_copied_for_each_point():
    many = {"kind": "points", "dimension": 1, "denominator": "7" * 99_000, "numerators": ["1"] * 100_000}
    with pytest.raises(eg.LimitExceeded, match="too much work"):
        eg.verify(between(histogram([1]), many, "0", "9", {"rule": "pieces", "rounds": []} | repeated(0, 0)))
