"""A law X on a line against points Y, from the distribution function F of X and its integral S at some knots.

W2² = E X² + E Y² − 2·(y_last·E X − Σ (y_{k+1} − y_k)·I(u_k)), where u_k is the mass of Y up to y_k, and I(u), the
integral of the quantile function of X up to u, is the greatest value of u·x − S(x).
"""

from bisect import bisect_left, bisect_right
from itertools import pairwise

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, bits, distinct, total
from exactgen.kernel.errors import Rejected
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.lines.levels import has_levels, reader
from exactgen.kernel.rules.lines.samples import in_order
from exactgen.kernel.rules.w2 import bounds_square
from exactgen.kernel.views import Covariances


@bounds_square
def bound(first: Law, second: Law, witness: Record) -> Enclosure:
    knots, points = witness.rationals("knots"), second.view(Points)
    if not has_levels(first) or knots != distinct(knots):
        raise Rejected(f"{witness.place}: this rule needs a distribution function on a line, and knots that increase")
    levels, (places, weights, running) = reader(first).levels(knots), in_order(points)
    starts, ends = [level.below.upper for level in levels], [level.up_to.lower for level in levels]
    ys, lows, highs = [Q(y) / points.denominator for y in places[weights > 0].tolist()], [], []
    spend(60 * len(ys), bits(ys[-1]) + points.total.bit_length() + max(map(bits, knots), default=0))
    for (y, later), mass in zip(pairwise(ys), running[1:][weights > 0].tolist(), strict=False):
        u = Q(mass, points.total)
        i, j = bisect_right(starts, u) - 1, bisect_left(ends, u)  # the greatest value is taken between these knots
        if i < 0 or j == len(knots):
            raise Rejected(f"{witness.at('knots')}: they do not reach the quantiles of all the points")
        a, b, width = u * knots[i], u * knots[j], abs(knots[j] - knots[i])
        (_, chance, here), (below, _, there) = levels[i], levels[j]
        from_left = a - here.lower + max(u - chance.lower, ZERO) * width
        from_right = b - there.lower + max(below.upper - u, ZERO) * width
        lows.append((later - y) * max(a - here.upper, b - there.upper))
        highs.append((later - y) * min(from_left, from_right))
    means = first.mean()[0], points.mean()[0]
    product = means[0] * (ys[-1] - means[1]) - Enclosure(total(lows).lower, total(highs).upper)
    variances = first.view(Covariances).of(0, 0) + points.view(Covariances).of(0, 0)
    return (means[0] - means[1]) ** 2 + variances - 2 * product
