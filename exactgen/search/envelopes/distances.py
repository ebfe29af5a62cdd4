"""W1 where a law has no exact pieces: through its envelopes, with more leaves and groups until the gap is met."""

from collections.abc import Sequence
from contextlib import suppress
from math import inf

import numpy as np

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import LimitExceeded, Rejected
from exactgen.kernel.facts import Witness
from exactgen.kernel.networks.envelopes import Cubes
from exactgen.kernel.objects import Law
from exactgen.kernel.rules.envelopes import length
from exactgen.kernel.rules.envelopes.pair import Differences
from exactgen.kernel.rules.envelopes.plan import Groups
from exactgen.kernel.views import Enveloped
from exactgen.runtime.threads import single_threaded
from exactgen.search.envelopes.groups import grouped, planned
from exactgen.search.envelopes.trees import PATIENCE, Cover
from exactgen.search.evidence import Evidence

FIRST_GROUPS = 512
MOST_GROUPS = {1: 1 << 16, 2: 40_000, 3: 1 << 14}  # by dimension
MOST_GROUPS_BEYOND = 1 << 13
PAIR_SHARE = 1 / 2  # of the coupled distance, to which its errors are brought if that cannot meet the gap


def _side(cover: Cover, count: int, ground: str) -> tuple[Witness, Groups]:
    """About so many groups, each of several leaves."""
    most = min(len(cover.cubes.shares) + 14 * count, cover.most)
    while len(cover) < 2 * count and cover.grow(cover.spreads + cover.errors):
        pass
    while True:
        groups = Groups.of(cover.leaves(), group := grouped(cover.leaves(), count))
        spread = groups.masses @ length(groups.variances, ground)
        is_fine = cover.masses @ cover.spreads <= 0.5 * spread or spread < cover.error / 4
        if is_fine or len(cover) >= most or not cover.grow(cover.spreads + cover.errors):
            splits, order = cover.written()
            return {"splits": splits, "groups": group[order]}, groups


def _add_plan(evidence: Evidence, covers: Sequence[Cover], count: int, gap: Q) -> tuple[float, float]:
    """Gives the upper bound, and the part of the width that is due to the groups: both without the errors."""
    (first, one), (second, other) = (_side(cover, count, evidence.ground) for cover in covers)
    fields, first["anchors"], second["anchors"] = planned(one, other, evidence.ground, gap)
    found = evidence.add({"rule": "envelope-plan", "first": first, "second": second, **fields})
    error = sum(cover.error for cover in covers)
    spread = sum(float(side.masses @ length(side.variances, evidence.ground)) for side in (one, other))
    return float(found.upper) - error, max(float(found.width) - 2 * error, 0) if found.lower else spread


def _add_pair(evidence: Evidence, cubes: Cubes, ceiling: float, gap: Q) -> None:
    """Couple two networks through their noise, if that may beat the `ceiling`."""
    cover = Cover(cubes, evidence.ground, 0.02)
    while True:
        moved = float(cover.masses @ length(np.square(cover.found[0]) + cover.found[1], evidence.ground))
        shift = float(length(np.square(cover.masses @ cover.found[0]), evidence.ground))
        room = (float(gap) * moved - (moved - shift)) / 3
        allowed = max(room if room > 0 else PAIR_SHARE * moved, ceiling * 1e-6)
        if len(cover) >= FIRST_GROUPS and moved > ceiling:
            return
        if cover.error <= allowed or not cover.sharpen(max(allowed * 0.95, cover.error / 2)):
            break
        if cover.is_hopeless(cover.error / max(allowed, ceiling / 100)):
            break
    evidence.add({"rule": "envelope-pair", "splits": cover.written()[0]})


def _refine(evidence: Evidence, covers: Sequence[Cover], loose: float, gap: Q) -> None:
    """The part `loose` of the width falls about as the side of a group to the power 1.4."""
    dimension, count = evidence.first.dimension, FIRST_GROUPS
    most = MOST_GROUPS.get(dimension, MOST_GROUPS_BEYOND)
    power = max(min(dimension, max(cover.cubes.free for cover in covers)), 1) / 1.4
    for _ in range(10):
        upper, before = float(evidence.enclosure.upper), sum(cover.error for cover in covers)
        if evidence.meets(gap) or not upper:
            return
        if loose * (count / most) ** (1 / power) > upper:  # as between twins: no plan can tell the laws apart
            return
        width = 0.95 * float(gap) * max(upper - before - loose / 3, upper / 8)
        curved = [cover for cover in covers if cover.error > before / 100]
        share = 0.15 if max(cover.cubes.free for cover in covers) <= 2 else 0.33
        is_sharp = all([cover.sharpen(share * max(width, loose / 16) / len(curved)) for cover in curved])  # noqa: C419
        error = sum(cover.error for cover in covers)
        room = max(width - 2 * error, width / 3, 0 if is_sharp else error / 2, 1e-300)
        factor = min(loose / room, 1e6) ** power
        ceiling = most // 8 if count * factor > 4 * most else most
        finer = int(max(min(count * min(1.15 * factor, 8), ceiling), count))
        if finer < 1.1 * count and error > 0.9 * before:
            if count >= ceiling or not is_sharp:
                return
            finer = min(3 * count // 2, ceiling)
        _, loose = _add_plan(evidence, covers, count := finer, gap)


@single_threaded()
def envelope_evidence(first: Law, second: Law, ground: str, gap: Q) -> Evidence:
    evidence, cubes = Evidence(first, second, ground), [law.view(Enveloped).cubes for law in (first, second)]
    covers = [Cover(one, ground) for one in cubes]
    for cover in covers:  # at first the errors need only be small beside the law's own extent
        while len(cover) < FIRST_GROUPS and cover.grow(cover.errors + cover.spreads):
            pass
        whole = Groups.of(cover.leaves(), np.zeros(len(cover), dtype=np.int64))
        cover.sharpen(float(length(whole.variances, ground)[0]) / 16 or inf, cover.most / PATIENCE)
    upper, loose = _add_plan(evidence, covers, FIRST_GROUPS, gap)
    with suppress(Rejected, LimitExceeded):
        if not evidence.meets(gap):
            _add_pair(evidence, Differences(*cubes), upper, gap)
    with suppress(LimitExceeded):
        _refine(evidence, covers, loose, gap)
    return evidence
