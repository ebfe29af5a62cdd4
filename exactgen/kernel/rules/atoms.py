"""The mass of one atom. The rule `mass` proves the same, but passes over every piece for each atom."""

from collections.abc import Sequence

from exactgen.kernel.errors import Rejected
from exactgen.kernel.facts import Measured
from exactgen.kernel.laws.atoms import affine_atoms
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.objects import Object
from exactgen.kernel.records import Record, rationals
from exactgen.kernel.rules import only
from exactgen.kernel.rules.statistics import box_in_words


def atom(about: Sequence[Object], claim: Record) -> Measured:
    """The chance of the pieces on which the network is constant at this point; the others pass it with chance 0."""
    law = only(about, Pushforward, claim)
    box = [
        (low, high)
        for low, high in (rationals(side, claim.at("box"), 2) for side in claim.sequence("box", law.dimension))
    ]
    place = tuple(low for low, _ in box)
    if law.network.squash or any(low != high for low, high in box) or place not in affine_atoms(law):
        raise Rejected(f"{claim.place}: the box is not an atom of a ReLU network's law")
    return Measured(affine_atoms(law)[place], f"the mass of {box_in_words(box)} under {{0}}")
