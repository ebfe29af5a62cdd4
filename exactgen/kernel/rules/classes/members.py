"""How large one network is, and how near to a formula."""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.numbers import Enclosure, greatest
from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.facts import Measured
from exactgen.kernel.geometry.halvings import Trees
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Box, Object, expect
from exactgen.kernel.records import Record, integer
from exactgen.kernel.rules import exactly_these
from exactgen.kernel.rules.classes.approximation import VARIABLES, first_pieces, formula_error
from exactgen.kernel.rules.classes.norms import largest_weight, sup_norm
from exactgen.kernel.rules.classes.reading import plain_network, read_box
from exactgen.kernel.terms.formula import Formula


def weight_bound(about: Sequence[Object], claim: Record) -> Measured:
    """The largest weight or bias of a network, in absolute value."""
    network = plain_network(exactly_these(about, 1, claim)[0], claim.at("of"))
    return Measured(Enclosure.exactly(largest_weight(network.layers)), "the largest weight or bias of {0}")


def output_bound(about: Sequence[Object], claim: Record) -> Measured:
    """The largest output of a network on a box, in absolute value."""
    network = plain_network(exactly_these(about, 1, claim)[0], claim.at("of"))
    box, where = read_box(claim, network.inputs)
    return Measured(sup_norm(network, box), f"the sup norm of {{0}} on {where}")


def read_approximation(about: Sequence[Object], claim: Record) -> tuple[Network, list[Formula], Box, str]:
    if len(about) < 2:
        raise Malformed(f"{claim.at('of')}: expected a network, and a formula for each of its outputs")
    formulas = [expect(found, Formula, claim.at("of")) for found in about[1:]]
    network = plain_network(about[0], claim.at("of"), outputs=len(formulas))
    box, where = read_box(claim, network.inputs)
    if len(box) > len(VARIABLES) or any(low == high for low, high in box):
        raise Rejected(f"{claim.at('box')}: expected an interval or a rectangle")
    if unknown := {name for formula in formulas for name in formula.variables} - set(VARIABLES[: len(box)]):
        raise Rejected(f"{claim.at('of')}: the variable {min(unknown)} is not an input of the network")
    return network, formulas, box, where


def error_bound(about: Sequence[Object], claim: Record) -> Measured:
    """The largest |output i − formula i| of a network on an interval or a rectangle. The inputs are called x and y."""
    network, formulas, box, where = read_approximation(about, claim)
    apexes = tuple(integer(apex, claim.at("apexes")) for apex in claim.sequence("apexes")) if "apexes" in claim else ()
    with Trees(claim) as trees:
        roots = (first_pieces(formula, network, box, output, apexes) for output, formula in enumerate(formulas))
        found = greatest(*(formula_error(pieces, trees.take()) for pieces in roots))
    targets = ", ".join(f"{{{index}}}" for index in range(1, len(about)))
    return Measured(found, f"the sup error on {where} of {{0}} against {targets}")
