"""The list of a law's simplices that a witness refers to."""

from collections.abc import Sequence

from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.segments import maximal
from exactgen.kernel.geometry.simplices import Simplex
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record, rationals
from exactgen.kernel.views import Segments, Simplices


def named_simplices(law: Law, witness: Record | None = None) -> Sequence[Simplex]:
    """For a curve, its maximal segments; or any segments with the same law, if the witness lists its own."""
    if not law.offers(Segments):
        return law.view(Simplices).simplices
    if witness is None or "segments" not in witness:
        return law.view(Segments).segments
    place, size = witness.at("segments"), law.dimension
    rows = (rationals(row, place, 1 + 2 * size) for row in witness.sequence("segments"))
    listed = [Simplex(mass, (tuple(ends[:size]), tuple(ends[size:]))) for mass, *ends in rows]
    if any(segment.mass <= 0 for segment in listed):
        raise Rejected(f"{place}: every mass must be positive")
    if listed != law.view(Simplices).simplices and maximal(listed) != law.view(Segments).segments:
        raise Rejected(f"{place}: these segments have another law")
    return listed
