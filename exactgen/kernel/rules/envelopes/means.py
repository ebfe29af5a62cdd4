"""The mean of a coordinate, from envelopes: an affine part has the mean of its centre."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from exactgen.kernel.arithmetic.zonotopes import weighted
from exactgen.kernel.facts import Measured
from exactgen.kernel.geometry.dyadic import Boxes
from exactgen.kernel.networks.envelopes import Cubes
from exactgen.kernel.objects import Object, expect_law
from exactgen.kernel.records import Record
from exactgen.kernel.rules import exactly_these
from exactgen.kernel.rules.envelopes import Leaves, allowance
from exactgen.kernel.views import Enveloped


@lru_cache(maxsize=1)  # the means of all the coordinates share one tree
def _leaves(cubes: Cubes, rows: bytes) -> Leaves:
    return Leaves.on(cubes, Boxes(np.frombuffer(rows).reshape(-1, 2 * cubes.free + 1)))


def mean(about: Sequence[Object], fields: Record) -> Measured:
    law = expect_law(exactly_these(about, 1, fields)[0], fields.at("of"))
    axis, cubes = fields.integer("axis", 0, law.dimension - 1), law.view(Enveloped).cubes
    masses, means, variances, errors, _ = _leaves(cubes, cubes.leaves(fields).rows.tobytes())
    leaves = Leaves(masses, means[:, [axis]], variances[:, [axis]], errors[:, [axis]], cubes.drift[axis])
    found = weighted(masses, leaves.means[:, 0]).widened(leaves.charge("l1") + allowance(leaves.size(), cubes.free))
    return Measured(found, f"the mean of coordinate {axis + 1} of {{0}}")
