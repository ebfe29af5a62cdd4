"""W1 between a piecewise-affine network's law and a histogram or another such law, in two dimensions or more."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from exactgen.kernel.arithmetic.numbers import ZERO, Q, round_down, total
from exactgen.kernel.errors import LimitExceeded, Rejected
from exactgen.kernel.geometry.edges import MAX_GRID_DIMENSION, widths
from exactgen.kernel.geometry.strands import variation
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.objects import Law
from exactgen.kernel.views import Curve, Segments, Simplices
from exactgen.search.evidence import Evidence
from exactgen.search.strips import guess_histogram, guess_strips, strip_evidence

MAX_LISTED = 1 << 17  # segments of a folded curve that are drawn one by one
_CLOSE = 100  # sweeps across the height of a histogram, from which a mesh that follows them pays
_MANY = 1 << 13  # more cells, pieces or points than this make a plan to points slower than a flux


def _is_listed(law: Law) -> bool:
    strands = law.view(Curve).strands if law.offers(Curve) else []
    return sum((strand.copies - 1) * len(strand.times) for strand in strands) <= MAX_LISTED


def _strips(curve: Law, target: Histogram, ground: str, is_first: bool) -> tuple[Evidence, bool]:
    """The bounds from strips; and whether they show that the curve sweeps across this very histogram."""
    strips = guess_strips(curve, target)
    evidence = strip_evidence(curve, target, strips, ground)
    if not is_first:  # these witnesses take their laws in either order
        evidence.first, evidence.second = target, curve
    strip = sum((max(widths(cuts)) for cuts in target.edges[:-1]), ZERO) / min(strips)
    return evidence, min(strips) > 1 and 2 * evidence.enclosure.upper <= strip


def _may_sweep(curve: Law, target: Histogram) -> bool:
    """A curve with few pieces cannot follow a large picture, and strips would take long to show it."""
    return bool(target.weights.size <= max(_MANY, 4 * sum(len(strand.times) for strand in curve.view(Curve).strands)))


def _raster_width(law: Law) -> Q:
    """About the narrowest that the finest raster and grid make the bounds for a curve in this law's box."""
    return max(high - low for low, high in law.bounding_box()) / (1 << 18 // law.dimension)


def _add_matched_histogram(evidence: Evidence, far: Callable[[Q, Law, Law], Evidence]) -> None:
    """Go through the histogram that a folded curve was built for. `far` is first given the width that this adds."""
    laws, ground = [evidence.first, evidence.second], evidence.ground
    for index, curve in enumerate(laws):
        if curve.offers(Curve) and (middle := guess_histogram(curve)):
            near = _strips(curve, middle, ground, is_first=index == 0)[0]
            evidence.add_through(index, near, partial(far, 2 * near.enclosure.upper))
            return


def _add_beads(evidence: Evidence, law: Law, gap: Q, slack: Q, most: int, or_nothing: bool = True) -> None:
    """Go through at most that many points on the law; `or_nothing` gives up if they are too few for the gap."""
    from exactgen.search.beads import beads
    from exactgen.search.semidiscrete import semidiscrete_evidence

    laws, ground = [evidence.first, evidence.second], evidence.ground
    index, moved = int(laws[0] is not law), None
    while not evidence.meets(gap):
        before, distance = moved, evidence.enclosure.upper
        points, moved = beads(law, max(gap * distance, slack) / 5, most)
        if (before is not None and 4 * moved >= 3 * before) or (or_nothing and 3 * moved > gap * distance):
            return
        share = (2 * moved + slack) / distance
        far = partial(semidiscrete_evidence, ground=ground, gap=max(gap - share * 5 / 4, min(share, Q(1)) / 4))
        start, end = (points, law) if index else (law, points)
        near = semidiscrete_evidence(start, end, ground, Q(3, 4))
        evidence.add_through(index, near, far)


def _add_listed(evidence: Evidence, gap: Q, slack: Q) -> None:
    """Points suit a short curve, and a raster suits a law that fills an area; high dimensions allow only points."""
    from exactgen.search.grids.rasters import through_rasters

    first, second = laws = evidence.first, evidence.second
    networks = [law for law in laws if law.offers(Simplices)]
    law = min(networks, key=lambda law: (not law.offers(Curve), len(law.view(Simplices).simplices)))
    if law.dimension > MAX_GRID_DIMENSION:
        _add_beads(evidence, law, gap, slack, _MANY, or_nothing=False)
        return
    sizes = [other.view(Histogram).weights.size for other in laws if other.offers(Histogram)]
    sizes.append(len(law.view(Simplices).simplices))
    is_thin = (law.offers(Curve) or law.dimension > 2) and max(sizes) <= _MANY
    if is_thin:
        with suppress(LimitExceeded):
            _add_beads(evidence, law, max(gap, Q(1, 8)), slack, _MANY // 16)
            _add_beads(evidence, law, gap, slack, _MANY // 4)
    narrowest = max(map(_raster_width, laws)) / 3 if law.offers(Curve) else ZERO
    if not evidence.meets(gap) and evidence.enclosure.upper - evidence.enclosure.lower > narrowest:
        with suppress(LimitExceeded):
            evidence.keep(through_rasters(first, second, evidence.ground, gap, slack, narrowest))
    if is_thin and not evidence.meets(2 * gap):
        _add_beads(evidence, law, gap, slack, _MANY, or_nothing=evidence.meets(Q(1, 8)))


def _add_threads(evidence: Evidence, law: Law, target: Histogram, gap: Q) -> None:
    """For a plane curve of close sweeps, where rasters are too coarse for the gap."""
    if law.dimension > 2 or evidence.ground != "l2" or gap * evidence.enclosure.lower > _raster_width(target):
        return
    strands, ((left, right), (bottom, top)) = law.view(Curve).strands, target.bounding_box()
    sweeps = total(strand.copies * variation(strand.coordinates[1]) for strand in strands).upper / (top - bottom)
    is_close = sweeps * (top - bottom) >= _CLOSE * (right - left) and sweeps >= _CLOSE
    if is_close and sum(strand.copies * (len(strand.times) - 1) for strand in strands) <= MAX_LISTED:
        from exactgen.search.threads.refinement import add_threads

        with suppress(LimitExceeded, Rejected):  # it may not go from left to right
            add_threads(evidence, law.view(Segments), target, round_down((right - left) / sweeps, 8), gap)


def _evidence(first: Law, second: Law, ground: str, gap: Q, slack: Q) -> Evidence:
    if first.offers(Histogram) and second.offers(Histogram):
        from exactgen.search.flux import histogram_evidence

        return histogram_evidence(first, second, ground, gap, slack)
    evidence = Evidence(first, second, ground)
    law, other = (first, second) if first.offers(Simplices) else (second, first)
    if law.offers(Curve) and other.offers(Histogram) and _may_sweep(law, target := other.view(Histogram)):
        with suppress(LimitExceeded):
            evidence, is_own = _strips(law, target, ground, is_first=law is first)
            if not (evidence.meets(gap) or slack):
                evidence.add({"rule": "moments"})
                if not is_own and evidence.enclosure.lower > _raster_width(target):  # built for another histogram?
                    _add_matched_histogram(evidence, lambda more, a, b: _evidence(a, b, ground, gap, more))
                if not evidence.meets(gap):
                    _add_threads(evidence, law, target, gap)
            reachable = _raster_width(other) / evidence.enclosure.upper if is_own else ZERO
            if gap < reachable:  # strips are the sharper tool here; only very rough bounds are worth narrowing
                gap = max(gap, Q(1, 4))
            if evidence.meets(gap) or 2 * reachable > max(gap, Q(1, 4)):
                return evidence
    evidence.add({"rule": "moments"})
    if not (slack or other.offers(Histogram) or (law.offers(Curve) and other.offers(Curve))):
        from exactgen.search.envelopes.apart import add_if_apart

        add_if_apart(evidence, gap)
    if not evidence.meets(gap):
        with suppress(LimitExceeded):
            _add_matched_histogram(evidence, lambda more, a, b: _evidence(a, b, ground, gap, slack + more))
    if not evidence.meets(gap) and _is_listed(first) and _is_listed(second):
        with suppress(LimitExceeded):
            _add_listed(evidence, gap, slack)
    return evidence


def folded_evidence(first: Law, second: Law, ground: str, gap: Q) -> Evidence:
    """A folded curve against a law that needs envelopes. The curve's own would take a leaf for each of its pieces."""
    from exactgen.search.envelopes.distances import envelope_evidence

    evidence = Evidence(first, second, ground)
    with suppress(LimitExceeded):
        _add_matched_histogram(evidence, lambda _, a, b: envelope_evidence(a, b, ground, gap * 4 / 5))
    if not evidence.meets(gap):
        evidence.adopt(envelope_evidence(first, second, ground, gap))
    return evidence


def _are_twins(first: Law, second: Law) -> bool:
    """Do two networks under one noise nearly agree at a few inputs?"""
    if not (isinstance(first, Pushforward) and isinstance(second, Pushforward)) or first.latent != second.latent:
        return False
    tolerance = max(high - low for low, high in first.bounding_box()) / 100
    probes = ([low + (high - low) * Q(k * (i + 2) % 7, 6) for i, (low, high) in enumerate(first.box)] for k in range(7))
    pairs = (zip(first.network.evaluate(z), second.network.evaluate(z), strict=True) for z in probes)
    return not (first.is_folded or second.is_folded) and all(abs(a - b) <= tolerance for pair in pairs for a, b in pair)


def mixed_evidence(first: Law, second: Law, ground: str, gap: Q) -> Evidence:
    """Twins that are closer than any raster can see are compared through their noise alone."""
    coupled = Evidence(first, second, ground)
    with suppress(LimitExceeded):
        if _are_twins(first, second):
            coupled.add({"rule": "moments"})
            coupled.add({"rule": "shared-noise"})
            if coupled.meets(gap) or coupled.enclosure.upper <= _raster_width(first) / 16:
                return coupled
    evidence = _evidence(first, second, ground, gap, ZERO)
    evidence.adopt(coupled)
    return evidence
