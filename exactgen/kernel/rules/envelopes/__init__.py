"""Rules on envelopes. What they share: the leaves of a tree, each as a mass, a mean, a variance and an error."""

from typing import NamedTuple

import numpy as np

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.arithmetic.zonotopes import TINY, Floats, Zonotopes, rounding, weighted
from exactgen.kernel.geometry.dyadic import Boxes
from exactgen.kernel.networks.envelopes import Cubes
from exactgen.kernel.records import Record


def length(squares: Floats, ground: str) -> Floats:
    """At least the mean norm of a vector whose entries, along the last axis, have these mean squares."""
    found: Floats = np.sqrt(squares).sum(axis=-1) if ground == "l1" else np.sqrt(squares.sum(axis=-1))
    return found


def summary(values: Zonotopes) -> tuple[Floats, Floats, Floats]:
    """The mean and the variance of each affine part, and the error."""
    return values.centre, np.square(values.rows[: values.free]).sum(axis=0) / 3, values.error()


class Leaves(NamedTuple):
    """Each array but `masses` has a column for each output."""

    masses: Floats
    means: Floats
    variances: Floats
    errors: Floats
    drift: Q  # summed over the outputs

    @staticmethod
    def read(cubes: Cubes, witness: Record) -> "Leaves":
        return Leaves.on(cubes, cubes.leaves(witness))

    @staticmethod
    def on(cubes: Cubes, boxes: Boxes) -> "Leaves":
        means, variances, errors = cubes.each(boxes, summary)
        return Leaves(cubes.masses(boxes), means, variances, errors, sum(cubes.drift, Q(0)))

    def size(self) -> float:
        """At least the mean l1 norm on any leaf."""
        return float((np.abs(self.means) + np.sqrt(self.variances) + self.errors).max(axis=0).sum()) + TINY

    def charge(self, ground: str) -> Q:
        """A bound on W1 from the law to the mixture of the affine parts."""
        return weighted(self.masses, length(np.square(self.errors), ground)).upper + self.drift


def allowance(size: float, count: int) -> Q:
    """Covers all the rounding in a rule that handles `count` leaves, numbers and shipments of at most this size."""
    return Q(16 * rounding(count + 100) * size + 2.0**-400)
