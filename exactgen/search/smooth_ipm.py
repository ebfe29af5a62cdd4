"""Witnesses for the Hölder IPM with β = 2 on a line, from a linear program on a grid that is refined to the gap."""

from contextlib import suppress
from itertools import accumulate, pairwise

import numpy as np

from exactgen.drafting import Draft, Witness
from exactgen.kernel.classes.smoothness import Difference, pairings, polynomial_density, replaced
from exactgen.kernel.errors import BadInput, LimitExceeded
from exactgen.kernel.limits import work_budget
from exactgen.kernel.numbers import ZERO, Enclosure, Q, round_down, round_up
from exactgen.kernel.objects import Law
from exactgen.kernel.objects.density import Density
from exactgen.kernel.objects.pushforward import Pushforward
from exactgen.kernel.records import Record
from exactgen.search.densities import histogram_near

GRIDS = (32, 128, 512, 2048, 8192)
GRAIN = 1 << 24


def _replacement(law: Law, cells: int) -> Witness | None:
    if isinstance(law, Pushforward) and not law.is_piecewise_affine:
        return {"pieces": min(cells // 2, 64 if len(law.free) == 2 else 1024)}
    if isinstance(law, Density) and polynomial_density(law) is None:
        near = histogram_near(law, 2 * cells)
        return {"law": near.second.to_json(str), "w1": near.witnesses}
    return None


def _solved(difference: Difference, cells: int) -> Witness:
    """Maximise ∫h·D over piecewise-linear h. The multipliers of |h| ≤ 1 are the jumps of the step function w."""
    from scipy.optimize import linprog
    from scipy.sparse import diags_array, vstack

    mesh, gains = (difference.high - difference.low) / cells, [ZERO] * (cells + 1)
    for index, falling, rising in pairings(difference, difference.cells(cells)):
        gains[index] += round_down(falling)
        gains[index + 1] += round_down(rising)
    if not (scale := round_up(max(map(abs, gains)), 1)):
        return {"slopes": ["0"] * (cells + 1), "levels": ["0"] * cells}
    rises = diags_array([-1.0, 1.0], offsets=[0, 1], shape=(cells, cells + 1))
    reach = np.full(2 * cells, float(min(mesh, Q(2))))
    result = linprog([float(-gain / scale) for gain in gains], vstack([rises, -rises]), reach, bounds=(-1, 1))
    wanted = [Q(round(h * GRAIN), GRAIN) for h in result.x]
    slopes = accumulate(wanted, lambda before, h: min(max(h, before - mesh), before + mesh))
    steps = -np.cumsum(result.lower.marginals + result.upper.marginals)[:-1]
    levels = [
        None if a == b and abs(a) == 1 else str(scale * Q(round(step * GRAIN), GRAIN))
        for (a, b), step in zip(pairwise(wanted), steps, strict=True)
    ]
    return {"slopes": list(map(str, slopes)), "levels": levels}


def _attempt(first: Law, second: Law, cells: int) -> tuple[Enclosure, list[Witness]]:
    laws = {"first": first, "second": second}
    witness = {key: found for key, law in laws.items() if (found := _replacement(law, cells))}
    with work_budget():
        near = [replaced(law, Record(witness, "witness"), key)[0] for key, law in laws.items()]
        witness |= _solved(Difference(*near), cells)
    return Draft().claim("smooth-ipm", [first, second], [witness]), [witness]


def smooth_ipm(first: Law, second: Law, gap: Q = Q(1, 100)) -> tuple[Enclosure, list[Witness]]:  # noqa: B008
    """The kernel's bounds and their witness, whether or not they reach the relative gap."""
    if first.dimension != 1 or second.dimension != 1:
        raise BadInput("the IPM with β = 2 is computed for laws on a line only")
    found, witnesses = _attempt(first, second, GRIDS[0])
    with suppress(LimitExceeded):
        for cells in GRIDS[1:]:
            if found.upper - found.lower <= gap * found.upper:
                break
            finer = _attempt(first, second, cells)
            found, witnesses = min((found, witnesses), finer, key=lambda entry: entry[0].upper - entry[0].lower)
    return found, witnesses
