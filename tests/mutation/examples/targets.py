import numpy as np

from exactgen.formats.formulas import read_density
from exactgen.formats.targets import normal
from exactgen.generators.tallying import binned_fact
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.facts import derive
from exactgen.kernel.laws.family import Family
from exactgen.kernel.laws.histogram import Histogram, equal_edges
from exactgen.kernel.laws.mixture import Mixture


def facts():
    bell, wide, skew = normal([0], 1), normal([1], 2), Family("gamma", [Q(2)], Q(-1), Q(1, 2))
    mixed, other = (Mixture([law, skew], np.array([1, 2])) for law in (bell, wide))
    knots = [str(Q(k, 2)) for k in range(-8, 9)]
    yield "levels", derive("levels", [mixed, Histogram(np.array([1, 3]))], {"ground": "l2", "knots": knots})
    yield "normals", (near := derive("normals", [bell, wide], {"ground": "l2"}))
    yield "part", derive("part", [mixed, other], {"ground": "l2"}, [near])
    yield "tv-grid", derive("tv-grid", [mixed, wide], {"edges": [knots]})
    yield "binned", binned_fact(normal([0, 0], ["1/2", 1]), [equal_edges(4, Q(-2), Q(2))] * 2, mass_bits=8)
    yield "stretched", derive("mean", [read_density("2 + x", box=[[-1, 3]])], {"axis": 0})
