"""The mass that a law gives to a closed box. An end may be null, for no limit; equal ends ask for an atom."""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import Malformed
from exactgen.kernel.laws.boxes import Limits, box_mass
from exactgen.kernel.objects import Object, expect_law
from exactgen.kernel.quantities import Measured, exactly_these, no_witness
from exactgen.kernel.records import Json, Record, rational, sequence


def _side(entry: Json, place: str) -> tuple[Q | None, Q | None]:
    low, high = (None if end is None else rational(end, place) for end in sequence(entry, place, 2))
    if low is not None and high is not None and low > high:
        raise Malformed(f"{place}: each side of a box must run from low to high")
    return low, high


def box_to_json(box: Limits) -> Json:
    return [[None if end is None else str(end) for end in side] for side in box]


def box_in_words(box: Limits) -> str:
    return "×".join(
        ("(−∞" if low is None else f"[{low}") + (", ∞)" if high is None else f", {high}]") for low, high in box
    )


def measure(about: Sequence[Object], claim: Record, witnesses: Sequence[Record]) -> Measured:
    no_witness(claim, witnesses)
    law = expect_law(exactly_these(about, 1, claim)[0], claim.at("of"))
    box = [_side(entry, claim.at("box")) for entry in claim.sequence("box", law.dimension)]
    return Measured(box_mass(law, box), f"the mass of {box_in_words(box)} under {{0}}")
