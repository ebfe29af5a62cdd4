"""Witnesses for claims about formulas and densities: points, and trees of halvings."""

from collections.abc import Sequence

from exactgen.halving.integrals import integral_tree, mass_tree, moment_tree
from exactgen.halving.trees import Codes, Effort, written
from exactgen.kernel.arithmetic.norms import GROUNDS
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.facts import Witness
from exactgen.kernel.laws.density import Density
from exactgen.kernel.objects import Object
from exactgen.kernel.records import Record, integer
from exactgen.kernel.rules import only
from exactgen.kernel.rules.formulas import steepness
from exactgen.kernel.rules.statistics import read_limits
from exactgen.kernel.terms.balls import MAX_MAGNITUDE
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.intervals import Region
from exactgen.kernel.terms.probing import lowest
from exactgen.kernel.terms.regions import read_box

_ANY_WIDTH = Q(2) ** (2 * MAX_MAGNITUDE)


def _least(formula: Formula, box: Region, effort: Effort, *before: Codes) -> Witness:
    found = lowest(formula, box, *effort)
    return {"trees": [*before, written(found.cuts)], "point": {name: str(x) for name, (x, _) in found.point.items()}}


def formula_witness(quantity: str, about: Sequence[Object], claim: Record, effort: Effort) -> Witness:
    if quantity == "formula-error":
        from exactgen.halving.simplices import error_witness
        from exactgen.kernel.rules.classes.members import read_approximation

        return error_witness(*read_approximation(about, claim)[:3])
    formula = only(about, Formula, claim)
    box = read_box(claim.record("box"), formula)
    if quantity == "integral":
        return {"trees": [integral_tree(formula, box, effort)]}
    if quantity == "lipschitz":
        ground, defined = claim.choice("ground", GROUNDS), lowest(formula, box, effort.boxes, _ANY_WIDTH)
        return _least(-steepness(formula, ground), box, effort, written(defined.cuts))
    return _least(formula if quantity == "minimum" else -formula, box, effort)


def _ipm_trees(about: Sequence[Object], claim: Record) -> list[Codes]:
    from exactgen.kernel.rules.classes.expectations import piece_integrals
    from exactgen.kernel.rules.classes.reading import critics

    densities, trees = [law for law in about[:2] if isinstance(law, Density) and law.dimension == 1], []
    for network in critics(about[2:], claim.at("of"), 1) if densities else []:
        for law in densities:
            parts = piece_integrals(network, law)
            trees += [moment_tree(law), *(integral_tree(f, box, clip=law.coefficients is None) for _, f, box in parts)]
    return trees


def density_witness(quantity: str, about: Sequence[Object], claim: Record) -> Witness:
    trees, density = [], about[0]
    if quantity == "ipm":
        trees = _ipm_trees(about, claim)
    elif quantity == "mean" and isinstance(density, Density):
        trees = [moment_tree(density), *(moment_tree(density, (axis,)) for axis in range(density.dimension))]
    elif quantity == "covariance" and isinstance(density, Density):
        a, b = (integer(axis, claim.at("axes"), 0, density.dimension - 1) for axis in claim.sequence("axes", 2))
        trees = [moment_tree(density, axes) for axes in ((), (a,), (b,), (a, b))]
    elif quantity == "mass" and isinstance(density, Density):
        box = density.within_cube(read_limits(claim, density.dimension))
        trees = [moment_tree(density), mass_tree(density, box)] if box else []
    return {"trees": list(map(list, trees))} if any(trees) else {}
