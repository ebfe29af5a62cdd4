"""Normal laws and mixtures as users give them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from exactgen.formats import values
from exactgen.kernel.arithmetic.numbers import ZERO
from exactgen.kernel.errors import BadInput
from exactgen.kernel.laws.mixture import Mixture
from exactgen.kernel.laws.normal import MAX_NORMAL_DIMENSION, Normal
from exactgen.kernel.limits import within, work_budget
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Law, Object


def normal(mean: Any, sd: Any = None, covariance: Any = None) -> Normal:
    centre = values.vector(mean, "the mean")
    within(size := len(centre), MAX_NORMAL_DIMENSION, "dimensions for a normal law")
    if (sd is None) == (covariance is None):
        raise BadInput("a normal law needs either sd or covariance, and not both")
    if sd is None:
        table = values.rationals(values.array(covariance, "the covariance"), "the covariance")
        if table.shape != (size, size) and not table.size == size == 1:
            raise BadInput(f"the covariance must be a {size}×{size} matrix; for independent axes, give sd")
        rows = np.reshape(table, (size, size)).tolist()
    else:
        spreads = values.vector(sd, "sd")
        if len(spreads) not in (1, size):
            raise BadInput(f"sd must be one number, or one for each of the mean's {size} coordinates")
        if min(spreads, default=0) <= 0:
            raise BadInput("sd must be positive; a law with no spread is a point")
        rows = [[spreads[i % len(spreads)] ** 2 if i == j else ZERO for j in range(size)] for i in range(size)]
    with work_budget():
        return Normal(centre, rows)


def mixture(parts: Sequence[Object], weights: Any = None) -> Mixture:
    laws = []
    for part in parts:
        if not isinstance(part, Law):
            remedy = ": give its law, as `pushforward` and `exactgen push` make it" * isinstance(part, Network)
            raise BadInput(f"the parts of a mixture are laws, and one is {part.describe()}{remedy}")
        laws.append(part)
    return Mixture(laws, None if weights is None or not laws else values.masses(weights))
