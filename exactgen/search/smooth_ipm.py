"""Witnesses for the Hölder IPM with β = 2 on a line, from a linear program on a grid that is refined to the gap."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, pairwise

import numpy as np

from exactgen.kernel.arithmetic.numbers import ZERO, Q, round_down, round_up
from exactgen.kernel.errors import BadInput, LimitExceeded
from exactgen.kernel.facts import Fact, Witness, derive
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import work_budget
from exactgen.kernel.objects import Law
from exactgen.kernel.rules.classes.smoothness import Difference, pairings, polynomial_density
from exactgen.search.densities import histogram_near
from exactgen.search.evidence import Evidence, through
from exactgen.search.standins import stand_in_fact

GRIDS = (32, 128, 512, 2048, 8192)
GRAIN = 1 << 24


def _replacement(law: Law, cells: int) -> Fact | None:
    """W1 to a nearby law that the rule can take."""
    if isinstance(law, Pushforward) and not law.is_piecewise_affine:
        pieces = min(cells // 2, 64 if len(law.free) == 2 else 1024)
        return stand_in_fact(law, pieces, pieces, "l2")
    if isinstance(law, Density) and polynomial_density(law) is None:
        return histogram_near(law, 2 * cells).fact
    return None


def _levels(slopes: Sequence[Q], steps: Sequence[Q], primitive: Sequence[Q]) -> Iterator[str | None]:
    """Where h = ±1, w follows S, unless it would then have to turn back to meet the steps on either side."""
    around = [ZERO, *steps, primitive[-1]]
    for index, (a, b) in enumerate(pairwise(slopes)):
        path = pairwise([around[index], *primitive[index : index + 2], around[index + 2]])
        follows = a == b and abs(a) == 1 and all(a * (after - before) >= 0 for before, after in path)
        yield None if follows else str(steps[index])


def _solved(difference: Difference, cells: int) -> Witness:
    """Maximise ∫h·D over piecewise-linear h. The multipliers of |h| ≤ 1 are the jumps of the step function w."""
    from scipy.optimize import linprog
    from scipy.sparse import diags_array, vstack

    mesh, gains, masses = (difference.high - difference.low) / cells, [ZERO] * (cells + 1), [ZERO] * cells
    for index, *parts in pairings(difference, difference.cells(cells)):
        falling, rising = (round_down(part) for part in parts)
        gains[index] += falling
        gains[index + 1] += rising
        masses[index] += falling + rising
    if not (scale := round_up(max(map(abs, gains)), 1)):
        return {"slopes": ["0"] * (cells + 1), "levels": ["0"] * cells}
    rises = diags_array([-1.0, 1.0], offsets=[0, 1], shape=(cells, cells + 1))
    reach = np.full(2 * cells, float(min(mesh, Q(2))))
    result = linprog([float(-gain / scale) for gain in gains], vstack([rises, -rises]), reach, bounds=(-1, 1))
    wanted = [Q(round(h * GRAIN), GRAIN) for h in result.x]
    slopes = accumulate(wanted, lambda before, h: min(max(h, before - mesh), before + mesh))
    jumps = -(result.lower.marginals + result.upper.marginals)
    steps = [scale * Q(round(step * GRAIN), GRAIN) for step in np.cumsum(jumps)[:-1]]
    levels = _levels(wanted, steps, list(accumulate(masses, initial=ZERO)))
    return {"slopes": list(map(str, slopes)), "levels": list(levels)}


def through_replacements(
    laws: Sequence[Law], moves: Sequence[Fact | None], witness: Callable[[Law, Law], Witness]
) -> Fact:
    """`moves` bound W1, which the metric never exceeds."""
    below = [move and derive("below-w1", move.subject.objects, premises=[move]) for move in moves]
    return through(laws, below, lambda a, b: derive("smooth-ipm", [a, b], witness(a, b)))


def _attempt(first: Law, second: Law, cells: int) -> Fact:
    with work_budget():
        moves = [_replacement(law, cells) for law in (first, second)]
        return through_replacements([first, second], moves, lambda a, b: _solved(Difference(a, b), cells))


def smooth_ipm(first: Law, second: Law, gap: Q = Q(1, 100)) -> Fact:  # noqa: B008
    """The narrowest bounds found, whether or not they reach the relative gap."""
    if first.dimension != 1 or second.dimension != 1:
        raise BadInput("the IPM with β = 2 is computed for laws on a line only")
    evidence = Evidence(first, second)
    evidence.keep(_attempt(first, second, GRIDS[0]))
    with suppress(LimitExceeded):
        for cells in GRIDS[1:]:
            if evidence.meets(gap):
                break
            evidence.keep(_attempt(first, second, cells))
    return evidence.fact
