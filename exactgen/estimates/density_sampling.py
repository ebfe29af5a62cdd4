"""Float samples from a density formula, by rejection under the kernel's upper bound on each cell."""

from collections.abc import Callable
from typing import Any

import numpy as np

from exactgen.estimates.forward import Draw, Floats
from exactgen.halving.integrals import cells_of, total_of
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.histogram import equal_edges

MAX_PROPOSALS = 10_000  # per sample, on average
_CELLS, _BATCH = 1 << 10, 1 << 16
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "neg": np.negative,
    "min": np.minimum,
    "max": np.maximum,
    **{name: getattr(np, name) for name in ("exp", "log", "sqrt", "sin", "cos", "abs")},
}


def heights(density: Density, points: Floats) -> Floats:
    """The scaled density at points of the unit cube, given one per row."""
    leaves = {"pi": np.pi, **dict(zip(density.names, points.T, strict=True))}

    def rule(head: str | Q, *operands: Any) -> Any:
        return float(head) if isinstance(head, Q) else _OPERATIONS[head](*operands) if operands else leaves[head]

    with np.errstate(all="ignore"):
        values = density.function.fold(rule) / np.float64(
            float((total_of(density).lower + total_of(density).upper) / 2)
        )
    if not np.isfinite(values).all():
        raise OverflowError
    return np.asarray(np.maximum(values, np.zeros(len(points))))


def sampler(density: Density) -> Draw:
    d = density.dimension
    side = round(_CELLS ** (1 / d))
    roofs = cells_of(density, [equal_edges(side)] * d, Q(1, 1000)).most.ravel()
    if not roofs.sum() * total_of(density).upper < MAX_PROPOSALS * len(roofs) * total_of(density).lower:
        raise LimitExceeded("the density's peaks are too narrow to sample from")
    roofs = (roofs * (total_of(density).upper / total_of(density).lower)).astype(
        float
    )  # `heights` may be this much too high

    def draw(count: int, rng: np.random.Generator) -> Floats:
        batches, missing = [np.empty((0, d))], count
        while missing:
            size = min(int(1.1 * missing * roofs.mean()) + 16, _BATCH)
            cells = rng.permutation(np.repeat(np.arange(len(roofs)), rng.multinomial(size, roofs / roofs.sum())))
            points = (np.column_stack(np.unravel_index(cells, (side,) * d)) + rng.random((size, d))) / side
            batches.append(points[rng.random(size) * roofs[cells] < heights(density, points)][:missing])
            missing -= len(batches[-1])
        return np.concatenate(batches)

    return draw
