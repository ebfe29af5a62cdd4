"""A new kind of law gets the rules whose views it offers, and no others."""

from fractions import Fraction

import numpy as np
import pytest
from laws import affine

from exactgen.estimates.sampling import sample
from exactgen.kernel.arithmetic.numbers import HALF, ONE, ZERO, Enclosure, Q
from exactgen.kernel.errors import BadInput, Rejected
from exactgen.kernel.facts import derive
from exactgen.kernel.geometry.profiles import Profile
from exactgen.kernel.laws.points import Points
from exactgen.kernel.objects import Law, Means
from exactgen.kernel.table import RULES
from exactgen.kernel.views import BoxMasses, CellBounds, Continuous
from exactgen.search.tv import tv_fact
from exactgen.search.w1 import w1_evidence

import inner as eg

GAP = Q(1, 100)


class New(Law):
    def __init__(self, dimension, *views):
        self._dimension, self._views = dimension, views

    @property
    def dimension(self):
        return self._dimension

    def views(self):
        return {type(view): lambda view=view: view for view in self._views}

    def describe(self):
        return "a law of a new kind"

    def to_json(self, name_of):
        return {"kind": "new"}


def tail(x):
    """Of the density 2/(1 + x)³ on [0, ∞), whose mean is 1."""
    return 1 / (1 + max(x, ZERO)) ** 2


def heavy_mass(box):
    ((low, high),) = box
    return Enclosure.exactly((ONE if low is None else tail(low)) - (ZERO if high is None else tail(high)))


def heavy_cells(edges, tolerance):
    """For grids within [0, ∞)."""
    for left, right in zip(edges[0], edges[0][1:], strict=False):
        mass = tail(left) - tail(right)
        yield mass, mass, 2 / (1 + right) ** 3, 2 / (1 + left) ** 3


HEAVY = New(1, BoxMasses(heavy_mass), Means([Enclosure.exactly(1)]), Continuous(), CellBounds(heavy_cells))
OTHERS = {
    1: [eg.Points([0]), eg.load("uniform:1"), eg.load("density:x^2"), eg.pushforward(affine([[1]], [0]))],
    2: [eg.Points([[0, 0]]), eg.load("uniform:2"), eg.load("density:x*y"), eg.pushforward(affine([[1], [1]], [0, 0]))],
}
WITNESSES = {"listed": "yes", "cells": 2, "tolerance": "1", "halvings": 2, "ground": "l2"}


@pytest.mark.parametrize("dimension", [1, 2])
def test_a_law_without_views_gets_no_answer(dimension):
    law = New(dimension)
    rules = [name for name, row in RULES.items() if row.quantity in ("w1", "tv") and not row.premises]
    for other in [*OTHERS[dimension], New(dimension)]:
        assert tv_fact(law, other, GAP).enclosure == Enclosure(ZERO, ONE)
        with pytest.raises(Rejected, match=r"does not apply|is about"):
            w1_evidence(law, other)
        for rule in set(rules) - {"tv-range"}:
            witness = {key: value for key, value in WITNESSES.items() if key in RULES[rule].field_names}
            for laws in ([law, other], [other, law]):
                with pytest.raises(Rejected):
                    derive(rule, laws, witness)


@pytest.mark.parametrize(
    ("rule", "options"),
    [
        ("mass", {"box": [[None, None]]}),
        ("mean", {"axis": 0}),
        ("covariance", {"axes": [0, 0]}),
        ("atoms", {}),
        ("least-density", {}),
    ],
)
def test_nor_has_it_any_statistic(rule, options):
    with pytest.raises(Rejected, match="does not apply to a law of a new kind"):
        derive(rule, [New(1)], options)


def test_an_unbounded_law_has_what_it_offers():
    assert derive("mass", [HEAVY], {"box": [["1", None]]}).enclosure == Enclosure.exactly(Q(1, 4))
    assert derive("mean", [HEAVY], {"axis": 0}).enclosure == Enclosure.exactly(1)
    assert tv_fact(HEAVY, eg.Points([0]), GAP).enclosure == Enclosure.exactly(1)
    found, crossing = tv_fact(HEAVY, eg.load("density:1"), GAP).enclosure, 2 ** (1 / 3) - 1
    assert found.lower <= 1 - crossing - ((1 + crossing) ** -2 - 1 / 4) <= found.upper < found.lower + GAP
    with pytest.raises(Rejected, match="does not apply"):
        derive("moments", [HEAVY, eg.Points([0])], {"ground": "l2"})


def test_a_distribution_function_is_enough_on_a_line():
    """Half an atom at 0, and half uniform on [0, 1]."""
    law = New(1, Profile([ZERO, ZERO, ONE], [ZERO, HALF, ONE]))
    assert tv_fact(law, eg.Points([0]), GAP).enclosure == Enclosure.exactly(HALF)
    assert w1_evidence(law, eg.load("uniform:1")).enclosure == Enclosure.exactly(Q(1, 4))


def test_atoms_are_enough_in_the_plane():
    law, other = New(2, Points(np.array([[0, 0], [3, 4]]))), eg.Points([[0, 0]])
    assert tv_fact(law, other, GAP).enclosure == Enclosure.exactly(HALF)
    found = w1_evidence(law, other).fact.about("w1", law, other, ground="l2").enclosure
    assert found.lower <= Fraction(5, 2) <= found.upper < found.lower + GAP


def test_samples_come_from_a_view_or_not_at_all():
    assert sample(New(2, Points(np.array([[3, 4]]))), 2, seed=0).tolist() == [[3, 4], [3, 4]]
    with pytest.raises(BadInput, match="no way to sample"):
        sample(HEAVY, 2, seed=0)
