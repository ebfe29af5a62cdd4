"""A lower bound on W1 in the plane, from a potential that vanishes on a zigzag curve.

In a column of N strips of width δ, let z(x) be the triangle wave of slope ±1 that runs from −δ/2 to δ/2 over
the even strips and back over the odd ones. For any γ with |γ| ≤ δ/2 and slope at most G,

    φ(x, y) = min(c·|z(x) − γ(y)|, distance from x to the column's sides),      c = 1/‖(1, G)‖ in the dual norm,

is 1-Lipschitz, lies in [0, δ] and vanishes on the sides. So these add up, over any choice of columns, to one
1-Lipschitz function, and W1 ≥ ∫φ d(target) − ∫φ d(curve).
"""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.norms import DUAL, norm
from exactgen.kernel.arithmetic.numbers import ONE, PRECISION, ZERO, Q, bits, round_down, round_up, sqrt
from exactgen.kernel.geometry.polylines import Polyline, integral_of_square
from exactgen.kernel.geometry.profiles import Profile
from exactgen.kernel.geometry.rescaled import Rescaled
from exactgen.kernel.limits import spend
from exactgen.kernel.rules.curves.blocks import Blocks, Comb


def track(comb: Comb, strips: int) -> Polyline | None:
    """The comb's offsets as values of z, if it climbs and its strips are of one parity and in its column."""
    (first,), (teeth,), (offsets,), heights = comb.lowest, comb.teeth, comb.offsets, comb.run.coordinates[1]
    in_column = first >= 0 and first + teeth.stride * (teeth.number - 1) < strips
    if not (in_column and (teeth.number == 1 or teeth.stride % 2 == 0) and heights[0] < heights[-1]):
        return None
    return Polyline(heights, Rescaled(offsets, -ONE) if first % 2 else offsets)


def _gain(ridge: Polyline, distribution: Polyline, width: Q, ground: str, precision: int) -> Q:
    """∫ c·|z − γ| against a column of the target: across a strip, |z − γ| averages γ²/δ + δ/4."""
    spend(5 * len(ridge.knots), bits(ridge.values[-1]))
    places, steepest = distribution.refined(ridge), ridge.steepest()
    square = integral_of_square(distribution.at(places), ridge.at(places))
    integral = square / width + distribution.values[-1] * width / 4
    return round_down(integral / norm([ONE, steepest], DUAL[ground], precision).upper, precision)


def _mean_square(ridge: Polyline, path: Polyline, times: Sequence[Q]) -> Q:
    """Of the distance along x from a track to where its strip meets γ. As φ is zero there, it is at most that."""
    places = path.refined(ridge)
    gaps = [a - b for a, b in zip(path.at(places), ridge.at(places), strict=True)]
    return integral_of_square(Polyline(path.knots, times).at(places), gaps)


def zigzag_bound(
    groups: Sequence[Sequence[Comb]],
    ridges: Sequence[Polyline | None],
    columns: Sequence[Profile],
    blocks: Blocks,
    ground: str,
) -> Q:
    """The groups make up the curve. Over the tracked mass of each, the mean distance is at most the rms one."""
    strips, widths = blocks.count(0), [blocks.first_strip(block)[0][1] for block in range(blocks.size)]
    gain = loss = astray = ZERO
    for group in groups:
        mass = square = mean = ZERO
        last = None  # the sweeps up and down a column often have one track
        for comb in group:
            if (ridge := ridges[comb.block]) and (path := track(comb, strips)):
                if path == ridge:
                    last, mean = None, ZERO
                elif (this := (ridge, path, comb.run.times)) != last:
                    last, mean = this, _mean_square(*this)
                mass, square = mass + comb.run.mass, square + comb.run.mass * (mean + comb.scatter[0])
            else:
                astray += round_up(comb.run.mass)  # there φ is only known to be at most δ
        loss += round_up(mass * sqrt(square / mass).upper) if mass else 0
    precision = PRECISION + strips.bit_length()  # the two bounds of the rule differ by a share of 2/N
    for ridge, column, width in zip(ridges, columns, widths, strict=True):
        if ridge:
            gain += _gain(ridge, Polyline(column.knots, column.levels), width, ground, precision)
    # The cap acts only on the two outer strips, and φ ≥ 0 there.
    return max(ZERO, gain * Q(max(strips - 2, 0), strips) - loss - astray * max(widths))
