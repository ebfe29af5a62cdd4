"""W1 for a network with normal noise or a final tanh: choosing how fine a stand-in the gap needs."""

from math import isqrt

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.networks.polylines import MAX_PIECES
from exactgen.kernel.objects import Law
from exactgen.search.evidence import Evidence, Search, through
from exactgen.search.standins import replaced, stand_in_fact

COARSE = 6
ROUGH_GAP = Q(1, 4)
MOST_IN_A_PLANE = 96  # pieces; with two free inputs the regions grow with their square
ROUNDS = 3


def _pieces_for(law: Pushforward, ground: str, allowance: Q) -> tuple[int, int]:
    """The pieces for the noise and for the squash. Each error falls with the square of its number."""
    errors = [replaced(law, *pieces).distance(ground) for pieces in ((COARSE, 0), (0, COARSE))]
    most = MOST_IN_A_PLANE if len(law.free) == 2 else MAX_PIECES
    share = allowance / max(sum(map(bool, errors)), 1)
    noise, squash = (isqrt(int(error * (COARSE + 1) ** 2 / share)) + 1 if share else most for error in errors)
    return min(max(noise, 2), most), min(max(squash, 2), most)


def _attempt(
    evidence: Evidence, smooth: dict[int, Pushforward], pieces: dict[int, tuple[int, int]], gap: Q, inner: Search
) -> None:
    """Replace the smooth laws, and compare the results."""
    laws = [evidence.first, evidence.second]
    moves = [stand_in_fact(smooth[side], *pieces[side], evidence.ground) if side in smooth else None for side in (0, 1)]
    evidence.keep(through(laws, moves, lambda a, b: inner(a, b, evidence.ground, gap).fact))


def smooth_evidence(first: Law, second: Law, ground: str, gap: Q, inner: Search) -> Evidence:
    """A coarse stand-in shows the size of the distance; a third of the gap then goes to a finer one."""
    evidence = Evidence(first, second, ground)
    smooth = {
        side: law
        for side, law in enumerate([first, second])
        if isinstance(law, Pushforward) and law.has_regions and not law.is_piecewise_affine
    }
    pieces = dict.fromkeys(smooth, (COARSE, COARSE))
    _attempt(evidence, smooth, pieces, max(gap, ROUGH_GAP), inner)
    for number in range(ROUNDS):
        if evidence.meets(gap):
            break
        size = (evidence.enclosure.lower + evidence.enclosure.upper) / 2
        allowance = gap * size / (6 * len(smooth))  # an error widens both ends
        finer = {side: _pieces_for(law, ground, allowance) for side, law in smooth.items()}
        if number and all(
            4 * new <= 5 * old for side in smooth for new, old in zip(finer[side], pieces[side], strict=True)
        ):
            break
        pieces = finer
        try:
            _attempt(evidence, smooth, pieces, gap * 3 / 5, inner)
        except LimitExceeded:
            break
    return evidence
