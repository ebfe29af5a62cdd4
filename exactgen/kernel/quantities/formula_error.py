"""The largest |output i − formula i| of a network on an interval or a rectangle. The inputs are called x and y."""

from collections.abc import Sequence

from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.objects import Object, expect
from exactgen.kernel.quantities import Measured, no_witness
from exactgen.kernel.records import Record
from exactgen.kernel.rules.classes import VARIABLES, largest, plain_network, read_box
from exactgen.kernel.rules.classes.approximation import formula_error
from exactgen.kernel.terms.formula import Formula


def measure(about: Sequence[Object], claim: Record, witnesses: Sequence[Record]) -> Measured:
    no_witness(claim, witnesses)
    if len(about) < 2:
        raise Malformed(f"{claim.at('of')}: expected a network, and a formula for each of its outputs")
    formulas = [expect(found, Formula, claim.at("of")) for found in about[1:]]
    network = plain_network(about[0], claim.at("of"), outputs=len(formulas))
    box, where = read_box(claim, network.inputs)
    if len(box) > len(VARIABLES) or any(low == high for low, high in box):
        raise Rejected(f"{claim.at('box')}: expected an interval or a rectangle")
    if unknown := {name for formula in formulas for name in formula.variables} - set(VARIABLES[: len(box)]):
        raise Rejected(f"{claim.at('of')}: the variable {min(unknown)} is not an input of the network")
    regions = Pushforward(network, box).regions
    found = largest(formula_error(formula, regions, output) for output, formula in enumerate(formulas))
    targets = ", ".join(f"{{{index}}}" for index in range(1, len(about)))
    return Measured(found, f"the sup error on {where} of {{0}} against {targets}")
