"""Putting the leaves of two laws in groups, and finding a plan and anchors for those."""

from typing import Any

import numpy as np

from exactgen.kernel.arithmetic.arrays import Integers
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.arithmetic.zonotopes import Floats
from exactgen.kernel.facts import Witness
from exactgen.kernel.rules.envelopes import Leaves, length
from exactgen.kernel.rules.envelopes.plan import MASS_BITS, Groups
from exactgen.kernel.rules.transport.shipments import Shipments
from exactgen.search.transport.compiled import ORDERS, lowest_cones
from exactgen.search.transport.multiscale import spatial_order
from exactgen.search.transport.solving import proposals

_BITS = 26  # of a coordinate: enough for any gap in reach, and squares fit int64
_STEPS = (1, 2, 4, 8, 16)  # how far from a group its anchor is tried, in its deviations


def grouped(leaves: Leaves, most: int) -> Integers:
    """A k-d tree that splits the groups of the greatest mass times variance^(3/4) at their means."""
    group, rows = np.zeros(len(leaves.masses), dtype=np.int64), np.arange(len(leaves.masses))
    if len(rows) <= most:
        group = rows
    centres = leaves._replace(variances=np.zeros((1, 1)))
    while (count := group.max() + 1) < min(most, len(rows)):
        masses, means, variances = Groups.of(centres, group)
        axes = variances.argmax(axis=1)
        is_upper = leaves.means[rows, axes[group]] > means[np.arange(count), axes][group]
        uppers = np.bincount(group, is_upper)
        costs = masses * variances.sum(axis=1) ** 0.75 * ((uppers > 0) & (uppers < np.bincount(group)))
        chosen = np.argsort(-costs)[: min(most - count, int((costs > costs.mean() / 2).sum()))]
        if not len(chosen):
            break
        target = np.arange(count)
        target[chosen] = count + np.arange(len(chosen))
        group = np.where(is_upper, target[group], group)
    means = Groups.of(centres, group).means  # the search for lowest cones is quick only if neighbours come together
    places = (means - means.min(axis=0)) / (np.ptp(means, axis=0).max() or 1) * 2.0**_BITS
    return np.argsort(spatial_order(places, np.arange(len(means))))[group]


def _whole(masses: Floats) -> Integers:
    """Positive, and adding up to 2^MASS_BITS."""
    units = np.maximum(np.rint(masses * 2.0**MASS_BITS), 1).astype(np.int64)
    units[units.argmax()] += (1 << MASS_BITS) - units.sum()
    return units


def _lowest(points: Floats, apexes: Floats, heights: Floats, ground: str) -> tuple[Floats, Integers]:
    values, chosen, _ = lowest_cones(*map(np.ascontiguousarray, (points, apexes, heights)), ORDERS[ground], 1)
    return values, chosen[:, 0]


def _anchors(side: Groups, start: Floats, apexes: Floats, heights: Floats, ground: str) -> tuple[Floats, Floats]:
    """For each group, the place on its ray that adds most to the bound; and the other side's lowest cone there."""

    def worth(places: Floats) -> tuple[Floats, Floats, Integers]:
        values, chosen = _lowest(places, apexes, heights, ground)
        return values - length((places - side.means) ** 2 + side.variances, ground), values, chosen

    best, values, chosen = worth(places := start.copy())
    away = side.means - apexes[chosen]
    away *= (length(side.variances, "l2") / (length(away**2, "l2") + 1e-100))[:, None]
    for step in _STEPS if side.variances.any() else ():
        gains, found, _ = worth(tried := np.rint(side.means + step * away))
        is_better = gains > best
        for array, better in ((places, tried), (best, gains), (values, found)):
            array[is_better] = better[is_better]
    return places, values


def planned(first: Groups, second: Groups, ground: str, gap: Q) -> tuple[Witness, Integers, Integers]:
    """The fields of the rule `envelope-plan` that lie outside its two sides, and the anchors of each side."""
    means, split = np.vstack([first.means, second.means]), len(first.masses)
    extent = max(
        np.ptp(means, axis=0).max(),
        np.abs(means).max() / 1024,
        *(side.variances.max() ** 0.5 for side in (first, second)),
    )
    unit = 2.0 ** min(max(int(np.frexp(extent)[1]) - _BITS, -200), 150)
    one, other = (Groups(side.masses, side.means / unit, side.variances / unit**2) for side in (first, second))
    places, masses = np.rint(means / unit), np.append(_whole(one.masses), -_whole(other.masses))
    points = (places - places.min(axis=0)).astype(np.int64)
    *_, proposal = proposals(points, masses, ground, gap)
    plan, (sinks, heights) = proposal.shipments(masses), proposal.cones(points, masses, ground)
    plan = Shipments(*(part[plan.tails < split] for part in plan))  # rounding can leave a trickle the wrong way
    p, q = places[:split], places[split:]
    p, tops = _anchors(one, p, places[sinks], heights.astype(float), ground)
    q, bottoms = _anchors(other, q, p, -tops, ground)
    p, tops = _anchors(one, p, q, -bottoms, ground)
    fields: dict[str, Any] = {"from": plan.tails, "to": plan.heads - split, "masses": plan.masses.astype(np.int64)}
    fields |= {"unit": str(Q(unit)), "depths": np.ceil(tops.max() - tops).astype(np.int64)}
    return fields, p.astype(np.int64).ravel(), q.astype(np.int64).ravel()
